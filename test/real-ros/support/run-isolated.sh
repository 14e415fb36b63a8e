#!/bin/sh
# Usage: run-isolated.sh COMMAND...
# Runs COMMAND in a network namespace that has only loopback, with a private /dev/shm.
set -eu

# The build needs the npm registry, which is unreachable from the namespace.
ROS_TEST_CACHE=$(node --input-type=module -e "await import('./jest.ros.config.js'); console.log(process.env.ROS_TEST_CACHE)") \
  node --input-type=module -e "(await import('./test/real-ros/support/colcon.ts')).buildBaseWorkspace()"

if [ "$(id -u)" = 0 ]; then options=-nm; else options=-rnm; fi
exec unshare "$options" sh -ec '
  ip link set lo up
  mount -t tmpfs tmpfs /dev/shm
  ROS_TEST_PRIVATE_SHM=$(stat -c %d /dev/shm) exec "$@"' sh "$@"
