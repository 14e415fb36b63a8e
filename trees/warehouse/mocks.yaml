# The simulated robot provides navigation, docking and the battery.
lift:
  type: warehouse_interfaces/action/Lift
  steps: [{ delay: 1 }]
estop:
  type: std_msgs/msg/Bool
  steps: [{ message: { data: false } }]
