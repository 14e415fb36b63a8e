<!--
  Navigates with Nav2's planner and controller, without its navigator: it plans twice a second while it drives, and
  runs its recoveries in turn if the error code is recoverable.
-->
<root BTCPP_format="4">
  <BehaviorTree ID="Replanning">
    <RecoveryNode name="UntilOutOfIdeas" number_of_retries="4">
      <PipelineSequence name="PlanWhileDriving">
        <RateController hz="2">
          <ComputePathToPose goal="{goal}" path="{path}" error_code_id="{planner_error}"/>
        </RateController>
        <FollowPath path="{path}" error_code_id="{controller_error}"/>
      </PipelineSequence>
      <Sequence name="Recover">
        <Fallback name="IsCurable" _allow="no-last-resort">
          <WouldAPlannerRecoveryHelp error_code="{planner_error}"/>
          <WouldAControllerRecoveryHelp error_code="{controller_error}"/>
        </Fallback>
        <ReactiveFallback name="UnlessGoalChanges" _allow="no-last-resort">
          <GoalUpdated/>
          <RoundRobin name="NextRemedy">
            <ClearCostmap/>
            <Spin spin_dist="0.8"/>
            <Wait wait_duration="1"/>
            <BackUp backup_dist="0.2" backup_speed="0.2"/>
          </RoundRobin>
        </ReactiveFallback>
      </Sequence>
    </RecoveryNode>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="Replanning">
      <input_port name="goal" default="{x: 4, y: 0}"/>
    </SubTree>
  </TreeNodesModel>
</root>
