import { assertValidRosName } from '../../ros/transport/names.ts';

function expandName(name: string, nodeName: string): string {
  assertValidRosName(name);
  if (name.startsWith('/')) return name;
  const namespace = nodeName.slice(0, nodeName.lastIndexOf('/'));
  const fullName = name.startsWith('~') ? nodeName + name.slice(1) : `${namespace}/${name}`;
  assertValidRosName(fullName);
  return fullName;
}

/** Expands `name` relative to `nodeName`, then applies the first matching remapping. Throws if a name is invalid. */
export function resolveName(name: string, nodeName: string, remappings: Readonly<Record<string, string>>): string {
  const fullName = expandName(name, nodeName);
  const remapping = Object.entries(remappings).find(([source]) => expandName(source, nodeName) === fullName);
  return remapping ? expandName(remapping[1], nodeName) : fullName;
}
