# The state of the current run, or of the previous run if none is active.

# The tree's ID; empty before the first run.
string tree
# IDLE, RUNNING, SUCCESS, FAILURE or SKIPPED. A run that was cancelled or preempted is IDLE.
string status
# Whether the run is paused. Its status and that of its nodes remain RUNNING.
bool is_paused
# The cause of the pause; empty unless is_paused.
string pause_reason
# The names of the leaves that are RUNNING; at most 100.
string[] running_leaves
# The ancestors of the first running leaf, from its parent to the root.
string running_in
# The latest failure: the node's name, the reason and the message.
string last_failure
# The outcome of the run; empty while it is active.
string outcome
# The time of the last change, on the tree's clock.
builtin_interfaces/Time stamp
# The number of nodes in the tree.
uint32 node_count
# In document order, with subtrees expanded; at most the first 10,000, and 400,000 characters of names.
NodeStatus[] nodes
