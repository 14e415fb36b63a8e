# A group of equivalent failures of one node during a run.

# The node names from the root to this node, separated by slashes.
string path
# file:line
string source
# unavailable, rejected, timed out, aborted, cancelled by another, server lost, invalid message, no data, stale or false
string reason
# The server's error message, or the values that a condition evaluated.
string message
# The server's error code; 0 if there is none.
int32 error_code
# The number of failures in the group.
uint32 count
# The total duration of the failed executions, in seconds.
float64 duration
# True for a root cause of the run's failure; false if the run continued after the failure.
bool decisive
# The goal or service request of the latest failure, on one line and truncated; empty if the node has none.
string request
# The item of each enclosing loop at the latest failure, outermost first.
string[] loop_items
# True if the group also has failures for other loop items.
bool has_other_items
