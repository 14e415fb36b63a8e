<!-- Nav2's own nodes, as an application would start them. The first parameters file is Nav2's, unchanged. -->
<launch>
  <set_parameters_from_file filename="$(find-pkg-share nav2_bringup)/params/nav2_params.yaml"/>
  <set_parameters_from_file filename="$(dirname)/stack_overrides.yaml"/>
  <node pkg="nav2_controller" exec="controller_server" output="screen"/>
  <node pkg="nav2_planner" exec="planner_server" output="screen"/>
  <node pkg="nav2_behaviors" exec="behavior_server" output="screen"/>
  <node pkg="nav2_bt_navigator" exec="bt_navigator" name="bt_navigator" output="screen"/>
  <node pkg="nav2_waypoint_follower" exec="waypoint_follower" output="screen"/>
  <node pkg="nav2_lifecycle_manager" exec="lifecycle_manager" name="lifecycle_manager_navigation" output="screen">
    <param name="autostart" value="true"/>
    <param name="node_names" value="[controller_server, planner_server, behavior_server, bt_navigator, waypoint_follower]"/>
  </node>
</launch>
