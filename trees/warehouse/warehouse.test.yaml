- &shift
  name: delivers an order
  tree: warehouse.xml
  mocks: mocks.yaml
  payload:
    orders: [&orderA { id: A, pickup: { x: 3, y: 0 }, dropoff: { x: 3, y: 4 } }]
  steps:
    - run: end
      status: SUCCESS
      blackboard_contains: { delivered: [A], skipped: [], is_loaded: false }
      sent:
        navigate_to_pose: [{ pose: { x: 3, y: 0 } }, { pose: { x: 3, y: 4 } }]
        lift: [{ order_id: A, operation: PICK }, { order_id: A, operation: PLACE }]
        dock_robot: []

- <<: *shift
  name: charges between two orders
  payload: &twoOrders
    orders: [*orderA, &orderB { id: B, pickup: { x: 2, y: 1 }, dropoff: { x: 2, y: 3 } }]
  steps:
    - { run: 5000, sent: { dock_robot: [] } }
    - run: end
      status: SUCCESS
      blackboard_contains: { delivered: [A, B], is_charging: false }
      sent: { dock_robot: [{ dock_id: home_dock }], undock_robot: [{}] }

- <<: *shift
  name: skips an order after three failed picks, delivers the next, and fails
  payload: *twoOrders
  mocks:
    - mocks.yaml
    - lift: { steps: [&jam { result: { success: false, message: jammed } }, *jam, *jam, {}] }
  steps:
    - run: end
      status: FAILURE
      blackboard_contains: { delivered: [B], skipped: [A] }
      sent:
        navigate_to_pose: [{ pose: { x: 3, y: 0 } }, { pose: { x: 2, y: 1 } }, { pose: { x: 2, y: 3 } }]

- <<: *shift
  name: skips an order whose pickup is unreachable
  parameters: { faults: [blocked] }
  steps:
    - { run: end, status: FAILURE, blackboard_contains: { skipped: [A] }, sent: { lift: [] } }

- <<: *shift
  name: starts no other order if the dropoff is unreachable
  payload:
    orders: [{ <<: *orderA, dropoff: { x: 99, y: 0 } }, *orderB]
  steps:
    - { run: end, status: FAILURE, blackboard_contains: { is_loaded: true }, sent: { lift: [{ order_id: A }] } }

- <<: *shift
  name: fails if the pallet cannot be placed
  mocks: [mocks.yaml, { lift: { steps: [{}, { outcome: abort }] } }]
  steps:
    - { run: end, status: FAILURE, blackboard_contains: { delivered: [], is_loaded: true } }

- <<: *shift
  name: cancels the drive during an emergency stop, and resumes without a second pick
  mocks:
    - mocks.yaml
    - estop:
        {
          steps:
            [
              &released { message: { data: false } },
              { delay: 3, message: { data: true } },
              { <<: *released, delay: 5 },
            ],
        }
  steps:
    - { run: 3200, canceled: { navigate_to_pose: 1 }, sent: { lift: [{ operation: PICK }] } }
    - { run: 4500, status: RUNNING, sent: { navigate_to_pose: [], lift: [] } }
    - run: end
      status: SUCCESS
      sent: { navigate_to_pose: [{ pose: { x: 3, y: 4 } }], lift: [{ operation: PLACE }] }

- <<: *shift
  name: completes the charge and undocks after an emergency stop on the dock
  parameters: { battery: 0.2, charge_rate: 0.1 }
  mocks:
    - mocks.yaml
    - estop: { steps: [*released, { delay: 4, message: { data: true } }, { <<: *released, delay: 1 }] }
  steps:
    - { run: 4500, blackboard_contains: { is_charging: true }, sent: { undock_robot: [] } }
    - { run: end, status: SUCCESS, sent: { undock_robot: [{}] } }

- <<: *shift
  name: stops with an error if the emergency stop's topic becomes stale
  mocks: [mocks.yaml, { estop: { steps: [*released, { delay: 0.1, outcome: hang }] } }]
  parameters: { speed: 0.1 }
  steps:
    - { run: end, error: true }

- <<: *shift
  name: continues from the blackboard of an interrupted run
  payload: { <<: *twoOrders, delivered: [A], is_loaded: true }
  steps:
    - run: end
      status: SUCCESS
      blackboard_contains: { delivered: [A, B] }
      sent: { lift: [{ order_id: B, operation: PLACE }] }

- <<: *shift
  name: fails if the robot cannot dock
  parameters: { battery: 0.2, faults: [no_dock] }
  steps:
    - { run: end, status: FAILURE, nodes: { DockRobot: FAILURE }, sent: { navigate_to_pose: [] } }

- <<: *shift
  name: fails if the robot cannot undock
  parameters: { battery: 0.2, faults: [stuck] }
  steps:
    - { run: end, status: FAILURE, nodes: { UndockRobot: FAILURE }, sent: { navigate_to_pose: [] } }
