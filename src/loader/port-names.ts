import { formatSuggestion } from '../util/suggestions.ts';

/** The annotations that Groot2 and BehaviorTree.CPP write. They do not affect a run. */
export const EDITOR_ATTRIBUTES = ['_description', '_uid', '_fullpath', '_fullPath', '_collapsed'];

/** Attributes that start with an underscore are reserved for the XML format and for editors. */
export function isPortName(name: string): boolean {
  return name !== 'ID' && name !== 'name' && !name.startsWith('_');
}

/** Returns a warning if `name` starts with an underscore, and is neither in `supportedNames` nor an annotation. */
export function describeIgnoredAttribute(name: string, supportedNames: readonly string[]): string | undefined {
  if (!name.startsWith('_') || supportedNames.includes(name) || EDITOR_ATTRIBUTES.includes(name)) return undefined;
  return `The unknown attribute "${name}" is ignored.${formatSuggestion(name, supportedNames)}`;
}
