cmake_minimum_required(VERSION 3.20)
project(bt_executor)

set(RCLNODEJS_ADDON "" CACHE FILEPATH "An rclnodejs.node built for this ROS, to use instead of compiling one")

# pyenv and Conda put a python3 first on PATH that lacks the modules of ROS's generators. Select the first that has them.
if(NOT Python3_EXECUTABLE)
  string(REPLACE ":" ";" path_directories "$ENV{PATH}")
  foreach(directory IN LISTS path_directories)
    execute_process(COMMAND "${directory}/python3" -c "import em, rclpy" RESULT_VARIABLE exit_status ERROR_QUIET)
    if(exit_status EQUAL 0)
      set(Python3_EXECUTABLE "${directory}/python3" CACHE FILEPATH "The Python interpreter of the ROS installation")
      # Humble's rosidl_generator_py reads this variable instead.
      set(PYTHON_EXECUTABLE "${Python3_EXECUTABLE}" CACHE FILEPATH "The Python interpreter of the ROS installation")
      break()
    endif()
  endforeach()
endif()

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)

# The minimum Node.js version, as in "engines" of package.json.
set(min_node_version 26)
execute_process(COMMAND node -p process.versions.node OUTPUT_VARIABLE node_version OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT node_version OR node_version VERSION_LESS min_node_version)
  message(FATAL_ERROR "bt_executor requires Node.js ${min_node_version} or later on PATH, and found \"${node_version}\". "
    "See docs/install.md.")
endif()

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces)

set(stage_directory "${PROJECT_BINARY_DIR}/npm")
add_custom_target(npm_package ALL
  COMMAND node "${PROJECT_SOURCE_DIR}/scripts/stage-package.js" "${stage_directory}" ${RCLNODEJS_ADDON}
  VERBATIM)

# The npm package is installed in lib/node_modules, as by `npm install --global`. In lib/bt_executor, `ros2 run` would
# list every script of every dependency as an executable. It is copied under --symlink-install too, because Node.js
# resolves a module's dependencies from the module's real path.
install(CODE "set(stage_directory \"${stage_directory}\")")
install(CODE [[
  set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
  file(REMOVE_RECURSE "${prefix}/lib/node_modules/bt-executor")
  file(COPY "${stage_directory}/bt-executor" DESTINATION "${prefix}/lib/node_modules")
  file(MAKE_DIRECTORY "${prefix}/bin" "${prefix}/lib/bt_executor")
  file(CREATE_LINK ../lib/node_modules/bt-executor/bin/bt-executor.js "${prefix}/bin/bt-executor" SYMBOLIC)
  file(CREATE_LINK ../node_modules/bt-executor/bin/bt-executor.js "${prefix}/lib/bt_executor/bt-executor" SYMBOLIC)
]])
install(DIRECTORY launch schemas trees DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
