# Node events of one run, in chronological order.

# The tree's ID.
string tree
Transition[] transitions
