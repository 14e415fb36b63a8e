# A recorded write to a blackboard entry.

# The time on the tree's clock.
builtin_interfaces/Time stamp
# For an entry of a subtree's own blackboard, Subtree#index/key.
string key
# The value at the time of the write, as text. Strings are quoted, so it is empty only if the entry was removed.
string value
# As in Transition.
uint64 sequence
uint64 tick
# True if the value exceeds a size limit. The text is then a prefix, followed by <truncated: ...>.
bool is_truncated
# As in Transition.
bool are_counts_exact
