<!-- Three planners run concurrently under SUCCESS_ONE. The first path is used, and the other goals are cancelled. -->
<root BTCPP_format="4">
  <BehaviorTree ID="PlannerRace">
    <Sequence>
      <Parallel name="FirstPathWins" success_count="1" failure_count="3">
        <PlanPathViaRRT goal="{goal}" path="{path}"/>
        <PlanPathViaPRM goal="{goal}" path="{path}"/>
        <PlanPathViaAPF goal="{goal}" path="{path}"/>
      </Parallel>
      <FollowPath path="{path}"/>
    </Sequence>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="PlannerRace">
      <input_port name="goal" default="{x: 2, y: 1}"/>
    </SubTree>
  </TreeNodesModel>
</root>
