import type { LoadedTree, TreeLibrary } from '../../library/tree-library.ts';
import type { TreeDefinition } from '../../loader/definition.ts';
import { formatDiagnostic } from '../../loader/diagnostics.ts';
import { getErrorMessage } from '../../util/errors.ts';
import type { Logger } from '../../util/logger.ts';
import type { Steps } from '../../util/steps.ts';

/** Loads the tree that a `behavior_tree` field or a default tree parameter specifies. */
export class NavigatorTreeLoader {
  private readonly loggedTrees = new WeakSet<LoadedTree>();
  private readonly library: TreeLibrary;
  private readonly log: Logger;
  private readonly errorHint: string | undefined;

  /** @param errorHint appended to each error message */
  constructor(library: TreeLibrary, log: Logger, errorHint: string | undefined) {
    this.library = library;
    this.log = log;
    this.errorHint = errorHint;
  }

  /** @param name a file path, or the ID of a tree in the library */
  *loadTree(name: string): Steps<TreeDefinition> {
    try {
      const isPath = name.endsWith('.xml') || name.startsWith('/');
      const tree = yield* isPath ? this.library.loadFileInSteps(name) : this.library.loadNamedInSteps(name);
      if (!this.loggedTrees.has(tree)) for (const warning of tree.warnings) this.log.warn(formatDiagnostic(warning));
      this.loggedTrees.add(tree);
      return tree.definition;
    } catch (error) {
      throw new Error([getErrorMessage(error), this.errorHint].filter(Boolean).join('\n'), { cause: error });
    }
  }
}
