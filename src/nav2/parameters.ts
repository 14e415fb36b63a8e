import { rosNameType } from '../ros/nodes/ports.ts';
import type { ParameterDefinition } from '../ros/transport/parameters.ts';
import { nonNegativeNumberType } from './nodes/ports.ts';

export const GOAL_REACHED_TOLERANCE: ParameterDefinition<number> = {
  name: 'goal_reached_tol',
  type: nonNegativeNumberType,
  defaultValue: 0.25,
  description: 'The tolerance of GoalReached, in metres.',
  isDynamic: true,
};

export const GOAL_UPDATER_TOPIC: ParameterDefinition<string> = {
  name: 'goal_updater_topic',
  type: rosNameType,
  defaultValue: 'goal_update',
  description: 'The topic of GoalUpdater. A change applies from the next run.',
  isDynamic: true,
};

export const GOALS_UPDATER_TOPIC: ParameterDefinition<string> = {
  name: 'goals_updater_topic',
  type: rosNameType,
  defaultValue: 'goals_update',
  description: "The topic of GoalUpdater's list of goals. A change applies from the next run.",
  isDynamic: true,
};

export const TRANSFORM_STALENESS_THRESHOLD: ParameterDefinition<number> = {
  name: 'transform_staleness_threshold',
  type: nonNegativeNumberType,
  defaultValue: 0,
  description: "If positive, it replaces transform_max_age for the robot's pose in Nav2's nodes.",
  isDynamic: true,
};

/** The parameters that only Nav2's nodes read. */
export const NAV2_PARAMETERS: readonly ParameterDefinition[] = [
  GOAL_REACHED_TOLERANCE,
  GOAL_UPDATER_TOPIC,
  GOALS_UPDATER_TOPIC,
  TRANSFORM_STALENESS_THRESHOLD,
];
