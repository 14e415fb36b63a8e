string name
# The node names from the root to this node, separated by slashes.
string path
# The node's ID, such as Fallback. For a subtree, the ID of the called tree.
string type
# The result of its last tick: RUNNING, SUCCESS, FAILURE or SKIPPED. IDLE if it has not been ticked, or was halted.
string status
# The reason and message, if its FAILURE originates at this node.
string failure
# The parent's index; -1 for the root.
int32 parent
