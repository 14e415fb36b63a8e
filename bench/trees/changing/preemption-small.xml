<root BTCPP_format="4" main_tree_to_execute="Main">
<BehaviorTree ID="Main">
<ReactiveFallback><ReactiveSequence><Toggle/><Work/></ReactiveSequence><Work/></ReactiveFallback>
</BehaviorTree>
</root>
