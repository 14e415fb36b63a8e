# The structure of a recorded tree. A large tree is split into consecutive messages.

# The tree's ID.
string tree
# In document order, with subtrees expanded.
NodeOutline[] nodes
# The total length of nodes in all messages.
uint32 node_count
