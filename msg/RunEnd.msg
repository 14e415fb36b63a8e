# The last message of a recorded run.

# The time on the tree's clock.
builtin_interfaces/Time stamp
# SUCCESS, FAILURE or SKIPPED; IDLE if the run was cancelled or preempted.
string status
# What stopped the run; empty if the root node completed.
string message
# As in Transition.
uint64 sequence
uint64 tick
