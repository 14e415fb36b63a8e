import type { ParameterOverride } from '../../ros/transport/parameters.ts';
import type { ParameterSection } from './addon.ts';

/** As in rclcpp, `*` matches one token of a node name and `**` matches any number of tokens. */
const WILDCARD_PATTERNS = new Map([
  ['*', '/\\w+'],
  ['**', '(/\\w+)*'],
]);

/** A `pattern` without a leading slash is relative to the root namespace. */
function matchesNodeName(pattern: string, nodeName: string): boolean {
  const tokens = pattern.split('/').filter(Boolean);
  const source = tokens.map((token) => WILDCARD_PATTERNS.get(token) ?? `/${RegExp.escape(token)}`).join('');
  return new RegExp(`^${source}$`).test(nodeName);
}

/** rcl reports `-p name:=value` in the section `/**`, together with the wildcard sections of parameters files. */
function getCommandLineNames(rosArgs: readonly string[]): Set<string | undefined> {
  const rules = rosArgs.filter((_, index) => rosArgs[index - 1] === '-p' || rosArgs[index - 1] === '--param');
  return new Set(rules.map((rule) => rule.split(':=')[0]));
}

/** Returns the overrides that apply to `nodeName`, by parameter name. Later sections take precedence. */
export function collectOverrides(
  nodeName: string,
  sections: readonly ParameterSection[],
  rosArgs: readonly string[],
): Map<string, ParameterOverride> {
  const commandLineNames = getCommandLineNames(rosArgs);
  const overrides = new Map<string, ParameterOverride>();
  for (const section of sections.filter(({ name }) => matchesNodeName(name, nodeName))) {
    // rcl parses `[]` as a parameter without a value.
    for (const { name, value = [] } of section.parameters) {
      const isShared = section.name.endsWith('*') && !commandLineNames.has(name);
      overrides.set(name, { value, isShared: isShared && overrides.get(name)?.isShared !== false });
    }
  }
  return overrides;
}
