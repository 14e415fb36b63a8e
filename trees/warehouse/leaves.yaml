Lift:
  description: Loads (PICK) or unloads (PLACE) the pallet of an order. It fails unless the result's `success` is true.
  node: RosAction
  action_name: lift
  type: warehouse_interfaces/action/Lift
  goal: { order_id: '{order_id}', operation: '{operation}' }

IsEstopReleased:
  description: Succeeds while the emergency stop is released. If its topic becomes stale, the run stops.
  node: TopicCondition
  topic_name: estop
  type: std_msgs/msg/Bool
  test: '!msg.data'

IsBatteryAbove:
  description: Succeeds if the battery is above a level, from 0 to 1.
  node: TopicCondition
  topic_name: battery_state
  type: sensor_msgs/msg/BatteryState
  test: msg.percentage > {level}
