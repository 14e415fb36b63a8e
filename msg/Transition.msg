# One event of one node.

# The time on the tree's clock.
builtin_interfaces/Time stamp
# The node's index in document order.
uint32 node
string name
# IDLE, RUNNING, SUCCESS, FAILURE or SKIPPED. A transition from RUNNING to IDLE is a halt.
# If both are FAILURE and repeats is 0, the node failed again with different failure fields or causes.
string from_status
string to_status
# Nonzero only in a recording: the node returned to_status this many more times, and both statuses are equal.
uint32 repeats
# As in Failure, if a FAILURE originates at this node.
string reason
string message
int32 error_code
# Otherwise, the indices of the children whose FAILURE caused it.
uint32[] causes
# The event's index among all events of the run, from 0.
uint64 sequence
# The number of the latest tick that had started, from 1; 0 before the first tick.
uint64 tick
# As in Failure, if a FAILURE originates at this node.
string request
string[] loop_items
# True if the recorded events up to this one count every result of every node so far.
bool are_counts_exact
