/** The node parameters that apply to ROS leaves. */
export interface RosSettings {
  /** The timeout for server discovery, for a goal response and for a service response. */
  readonly serverTimeoutSeconds: number;
  /** The maximum time for which a halted goal that has not stopped delays new goals. */
  readonly cancelTimeoutSeconds: number;
  readonly globalFrame: string;
  readonly robotBaseFrame: string;
  readonly odomTopic: string;
  readonly transformToleranceSeconds: number;
  /** The age at which a transform that is not static is stale. */
  readonly transformMaxAgeSeconds: number;
  readonly useSimTime: boolean;
}

export const DEFAULT_SETTINGS: RosSettings = {
  serverTimeoutSeconds: 5,
  cancelTimeoutSeconds: 2,
  globalFrame: 'map',
  robotBaseFrame: 'base_link',
  odomTopic: 'odom',
  transformToleranceSeconds: 0.1,
  transformMaxAgeSeconds: 5,
  useSimTime: false,
};
