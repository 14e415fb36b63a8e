# A user of the debugger has changed a recorded run, or its breakpoints.

# The time on the tree's clock.
builtin_interfaces/Time stamp
# What was changed.
string message
# As in Transition.
uint64 sequence
uint64 tick
