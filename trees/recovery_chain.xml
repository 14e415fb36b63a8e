<!-- Escalating recoveries. If none reaches the goal, the tree publishes a help request and fails. -->
<root BTCPP_format="4">
  <BehaviorTree ID="RecoveryChain">
    <Fallback name="ReachGoal" _allow="no-last-resort">
      <NavigateToGoal name="Directly" goal="{goal}"/>
      <Sequence name="AfterClearing">
        <ClearCostmap/>
        <NavigateToGoal goal="{goal}"/>
      </Sequence>
      <Sequence name="AfterBackingUp">
        <BackUp backup_dist="0.3" backup_speed="0.3"/>
        <Spin/>
        <NavigateToGoal goal="{goal}"/>
      </Sequence>
      <ForceFailure name="LastResort">
        <CallForHelp text="I cannot reach my goal."/>
      </ForceFailure>
    </Fallback>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="RecoveryChain">
      <input_port name="goal" default="{x: -2, y: 3}"/>
    </SubTree>
  </TreeNodesModel>
</root>
