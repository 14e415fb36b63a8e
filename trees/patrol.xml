<!-- Visits each waypoint once. A low battery interrupts it for charging, and it recovers from a blocked goal. -->
<root BTCPP_format="4" main_tree_to_execute="Patrol">
  <BehaviorTree ID="Patrol">
    <ReactiveSequence name="WhileBatteryReports">
      <IsBatteryReporting/>
      <!-- The loop retains its index while the robot charges, so the patrol resumes at the same waypoint. -->
      <Loop name="EachWaypoint" queue="{waypoints}" value="{waypoint}">
        <ReactiveSequence name="Visit">
          <!-- A Fallback resumes at its running child, so charging continues above the low level. -->
          <Fallback name="KeepCharged" _allow="no-last-resort">
            <IsBatteryOk min_level="{low_level}"/>
            <Sequence name="Recharge">
              <SubTree ID="DriveTo" name="ToCharger" goal="{charger}"/>
              <WaitUntilCharged level="{charged_level}"/>
            </Sequence>
          </Fallback>
          <SubTree ID="DriveTo" name="ToWaypoint" goal="{waypoint}"/>
        </ReactiveSequence>
      </Loop>
    </ReactiveSequence>
  </BehaviorTree>

  <BehaviorTree ID="DriveTo">
    <RecoveryNode name="WithRecovery" number_of_retries="2">
      <NavigateToPose goal="{goal}" error="{error}"/>
      <!-- A goal that another client cancelled is not retried. -->
      <RoundRobin name="Recover" _failureIf="error.reason == 'cancelled by another'">
        <ClearCostmap/>
        <Sleep name="LetItPass" msec="1000"/>
      </RoundRobin>
    </RecoveryNode>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="Patrol">
      <input_port name="waypoints" default="{x: 3, y: 0}; {x: 3, y: 3}; {x: -2, y: 3}; {x: 0, y: 0}"/>
      <input_port name="charger" default="{x: 0, y: 1}"/>
      <input_port name="low_level" default="0.2"/>
      <input_port name="charged_level" default="0.8"/>
    </SubTree>
    <SubTree ID="DriveTo">
      <input_port name="goal"/>
    </SubTree>
  </TreeNodesModel>
</root>
