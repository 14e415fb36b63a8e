<!--
  Delivers the payload's orders, charges between them, and waits while the emergency stop is pressed.
  Progress is on the blackboard and every goal may be repeated, so an order can be interrupted at any step.
-->
<root BTCPP_format="4">
  <BehaviorTree ID="Warehouse">
    <Sequence name="Shift" _onStart="delivered := default(delivered, []); skipped := default(skipped, [])">
      <Loop name="Orders" queue="{orders}" value="{order}">
        <ReactiveSequence name="Order" _skipIf="contains(delivered, order.id) || contains(skipped, order.id)">
          <RetryUntilSuccessful name="UntilReleased" num_attempts="-1">
            <IsEstopReleased/>
          </RetryUntilSuccessful>
          <Sequence name="Steps">
            <SubTree ID="KeepCharged" _autoremap="true" _skipIf="is_loaded"/>
            <SubTree ID="Load" _autoremap="true" _skipIf="is_loaded"/>
            <SubTree ID="Unload" _autoremap="true" _skipIf="!is_loaded"/>
          </Sequence>
        </ReactiveSequence>
      </Loop>
      <ScriptCondition name="AreAllDelivered" code="skipped == []"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="KeepCharged">
    <Fallback _allow="no-last-resort">
      <IsBatteryAbove name="IsBatteryOk" level="{low_level}" _failureIf="is_charging"/>
      <Sequence name="Recharge" _onStart="is_charging := true" _onSuccess="is_charging := false">
        <DockRobot dock_id="{dock}"/>
        <RetryUntilSuccessful name="UntilCharged" num_attempts="-1">
          <IsBatteryAbove name="IsCharged" level="{charged_level}"/>
        </RetryUntilSuccessful>
        <UndockRobot/>
      </Sequence>
    </Fallback>
  </BehaviorTree>

  <!-- An order that cannot be loaded is skipped. -->
  <BehaviorTree ID="Load">
    <Fallback _allow="no-last-resort">
      <Sequence name="Collect" _onSuccess="is_loaded := true">
        <NavigateToPose name="DriveToPickup" goal="{order.pickup}"/>
        <RetryUntilSuccessful name="RetryPick" num_attempts="3" delay_msec="500" backoff_factor="2">
          <Lift name="Pick" order_id="{order.id}" operation="PICK" _allow="unknown-type"/>
        </RetryUntilSuccessful>
      </Sequence>
      <Script name="SkipOrder" code="skipped := append(skipped, order.id)"/>
    </Fallback>
  </BehaviorTree>

  <!-- A failure here ends the run, because the pallet is still on the robot. -->
  <BehaviorTree ID="Unload">
    <Sequence name="Deliver" _onSuccess="is_loaded := false; delivered := append(delivered, order.id)">
      <NavigateToPose name="DriveToDropoff" goal="{order.dropoff}"/>
      <Lift name="Place" order_id="{order.id}" operation="PLACE" _allow="unknown-type"/>
    </Sequence>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="Warehouse">
      <input_port name="orders">A list of {id, pickup, dropoff}, with unique IDs.</input_port>
      <input_port name="dock" default="home_dock"/>
      <input_port name="low_level" default="0.3"/>
      <input_port name="charged_level" default="0.8"/>
      <inout_port name="is_loaded" default="false"/>
      <inout_port name="is_charging" default="false"/>
    </SubTree>
  </TreeNodesModel>
</root>
