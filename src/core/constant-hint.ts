/** Returns the remedy for an unset key that is named like a ROS constant, or an empty string for any other key. */
export function formatConstantHint(key: string): string {
  if (!/^[A-Z][A-Z\d_]+$/.test(key)) return '';
  return (
    ` If ${key} is a constant of a ROS type, use it in the "test" port of the ROS leaf, ` +
    'or define it under "constants" in a leaves file.'
  );
}
