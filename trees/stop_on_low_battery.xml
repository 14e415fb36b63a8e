<!--
  With failure_count="1" the monitor's failure ends the Parallel, which cancels the drive.
  On the simulated robot the battery becomes low during the drive, so this tree fails. It succeeds for a nearer goal.
-->
<root BTCPP_format="4">
  <BehaviorTree ID="StopOnLowBattery">
    <Parallel success_count="1" failure_count="1">
      <NavigateToGoal goal="{goal}"/>
      <MonitorBatteryLevel min_level="0.4"/>
    </Parallel>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="StopOnLowBattery">
      <input_port name="goal" default="{x: 6, y: 0}"/>
    </SubTree>
  </TreeNodesModel>
</root>
