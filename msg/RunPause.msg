# A recorded run was paused or resumed.

# The time on the tree's clock.
builtin_interfaces/Time stamp
# False if the run was resumed.
bool is_paused
# The cause of a pause.
string reason
# As in Transition.
uint64 sequence
uint64 tick
