string name
# The node's ID, such as Fallback. For a subtree, the ID of the called tree.
string type
# action, condition, control, decorator or subtree
string kind
# The parent's index; -1 for the root.
int32 parent
string file
uint32 line
# The source text of its ports and scripts, in two arrays of equal length.
string[] port_names
string[] port_values
# The child status on which it proceeds to the next child: SUCCESS for a Sequence, FAILURE for a Fallback, else empty.
string continue_on
# True if it starts from its first child on every tick.
bool is_reactive
# threshold for a Parallel, all for a ParallelAll, else empty.
string parallel_policy
# True if it ticks completed children again while a later child is RUNNING, as PipelineSequence does.
bool is_pipelined
