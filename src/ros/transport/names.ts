/** An optional `/` or `~/` prefix, then tokens separated by single slashes; or `~` alone. */
const ROS_NAME_PATTERN = /^(~|(~?\/)?[a-z_]\w*(\/[a-z_]\w*)*)$/i;
/** rmw's limit. */
const MAX_NAME_LENGTH = 247;

/**
 * Whether `name` is a valid absolute, relative or private (`~`) name of a topic, service or action. Each token consists
 * of letters, digits and underscores, and does not start with a digit.
 */
export function isValidRosName(name: string): boolean {
  return name.length <= MAX_NAME_LENGTH && ROS_NAME_PATTERN.test(name);
}

export function assertValidRosName(name: string): void {
  if (isValidRosName(name)) return;
  throw new Error(
    `"${name}" is not a valid ROS name: expected at most ${MAX_NAME_LENGTH} characters, in tokens of letters, ` +
      'digits and underscores that are separated by single slashes and do not start with a digit',
  );
}
