<!-- Patrols the payload's waypoints. When the battery is low it docks, charges, undocks and resumes. -->
<root BTCPP_format="4">
  <BehaviorTree ID="DockingPatrol">
    <Repeat name="EachLap" num_cycles="{laps}">
      <Sequence name="Lap">
        <Script name="ResetCount" code="reached_count := 0"/>
        <Loop name="EachWaypoint" queue="{waypoints}" value="{waypoint}">
          <ReactiveSequence name="Visit">
            <Fallback name="KeepCharged" _allow="no-last-resort">
              <Inverter>
                <IsBatteryLow battery_topic="{battery_topic}" min_battery="{low_level}"/>
              </Inverter>
              <Sequence name="Recharge">
                <DockRobot dock_id="{dock}"/>
                <RetryUntilSuccessful name="UntilCharged" num_attempts="-1">
                  <Inverter>
                    <IsBatteryLow battery_topic="{battery_topic}" min_battery="{charged_level}"/>
                  </Inverter>
                </RetryUntilSuccessful>
                <UndockRobot/>
              </Sequence>
            </Fallback>
            <Fallback name="ReachOrSkip" _allow="no-last-resort">
              <NavigateToPose goal="{waypoint}" error="{error}" _onSuccess="reached_count += 1"/>
              <ScriptCondition name="MaySkip" code="error.reason == 'aborted'"/>
            </Fallback>
          </ReactiveSequence>
        </Loop>
        <ScriptCondition name="HasReachedWaypoint" code="reached_count > 0"/>
      </Sequence>
    </Repeat>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="DockingPatrol">
      <input_port name="waypoints" default="{x: 4, y: 0}; {x: 4, y: 3}; {x: 0, y: 3}"/>
      <input_port name="laps" default="1"/>
      <input_port name="dock" default="home_dock"/>
      <input_port name="battery_topic" default="battery_state"/>
      <input_port name="low_level" default="0.2"/>
      <input_port name="charged_level" default="0.8"/>
    </SubTree>
  </TreeNodesModel>
</root>
