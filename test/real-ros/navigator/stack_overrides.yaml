# The base has no sensors, so both costmaps use only the map.
controller_server:
  ros__parameters:
    costmap_update_timeout: 2.0
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      transform_tolerance: 1.0
behavior_server:
  ros__parameters:
    behavior_plugins: [spin, backup, wait]
    transform_tolerance: 1.0
global_costmap:
  global_costmap:
    ros__parameters:
      plugins: [static_layer, inflation_layer]
local_costmap:
  local_costmap:
    ros__parameters:
      plugins: [static_layer, inflation_layer]
      static_layer:
        plugin: nav2_costmap_2d::StaticLayer
        map_subscribe_transient_local: true
