<?xml version="1.0"?>
<package format="3">
  <name>bt_executor</name>
  <version>0.1.0</version>
  <description>A behavior tree executor for ROS 2: runs BehaviorTree.CPP and Nav2 trees, with no code for a leaf</description>
  <maintainer email="maintainers@example.com">bt_executor maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Node.js and npm are also required. rosdep would install a Node.js that is too old: see docs/install.md. -->
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <depend>unique_identifier_msgs</depend>

  <!-- The libraries that rclnodejs links against. Its build locates them through the ros2 command. -->
  <depend>rcl</depend>
  <depend>rcl_action</depend>
  <depend>rcl_lifecycle</depend>
  <build_depend>ros2cli</build_depend>

  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>nav2_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <test_depend>example_interfaces</test_depend>
  <test_depend>rclpy</test_depend>
  <test_depend>test_msgs</test_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
