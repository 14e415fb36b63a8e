<!-- A condition that skips an action: the robot drives to the charger unless it is already at the charger. -->
<root BTCPP_format="4">
  <BehaviorTree ID="GoToCharger">
    <Fallback name="BeAtCharger" _allow="no-last-resort">
      <IsAtChargingStation/>
      <NavigateToChargingStation/>
    </Fallback>
  </BehaviorTree>
</root>
