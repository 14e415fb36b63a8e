<!--
  Runs the patrol on two robots concurrently, each through its own executor. It runs under `ros2 launch bt_executor fleet.launch.py`.
  Cancelling it stops both robots, and so does the failure of either.
-->
<root BTCPP_format="4">
  <BehaviorTree ID="Fleet">
    <Parallel name="BothRobots" success_count="2" failure_count="1">
      <RosAction name="Robot1" action_name="robot1/bt_executor/execute_tree" type="bt_executor/action/ExecuteTree"
                 goal="{target_tree: Patrol}"/>
      <RosAction name="Robot2" action_name="robot2/bt_executor/execute_tree" type="bt_executor/action/ExecuteTree"
                 goal="{target_tree: Patrol}"/>
    </Parallel>
  </BehaviorTree>
</root>
