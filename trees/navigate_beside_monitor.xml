<!--
  SUCCESS_ONE: the drive's SUCCESS halts the monitor. The monitor's FAILURE halts nothing, since the drive can still succeed.
  On the simulated robot the battery becomes low during the drive. Compare stop_on_low_battery.xml.
-->
<root BTCPP_format="4">
  <BehaviorTree ID="NavigateBesideMonitor">
    <Parallel success_count="1" failure_count="2" _allow="ignored-monitor">
      <NavigateToGoal goal="{goal}"/>
      <MonitorBatteryLevel min_level="0.4"/>
    </Parallel>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="NavigateBesideMonitor">
      <input_port name="goal" default="{x: 6, y: 0}"/>
    </SubTree>
  </TreeNodesModel>
</root>
