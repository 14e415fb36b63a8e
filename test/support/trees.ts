import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { jest } from '@jest/globals';
import { checkLibrary } from '../../src/analysis/check.ts';
import { createNodeFinder } from '../../src/analysis/node-address.ts';
import { ScriptedLeaves } from '../../src/analysis/scenarios/scripted-leaves.ts';
import { parseStatus } from '../../src/core/status.ts';
import { createDefaultRegistry, createDefaultTypeCatalog } from '../../src/library/default-registry.ts';
import { registerPlugin } from '../../src/library/plugins.ts';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { formatDiagnostic } from '../../src/loader/diagnostics.ts';
import { createOutline } from '../../src/loader/outline.ts';
import { buildTree } from '../../src/loader/tree-builder.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';

export const types = createDefaultTypeCatalog();
export const registry = createDefaultRegistry(types);

/** An optional directory of third-party trees, next to the checkout. */
export const SHARED_DIRECTORY = join(import.meta.dirname, '../../../shared');

export const createFormat4Xml = (...trees) => `<root BTCPP_format="4">${trees.join('')}</root>`;
export const createTreeXml = (id, bodyXml) => `<BehaviorTree ID="${id}">${bodyXml}</BehaviorTree>`;

const tempDirectories = [];
afterAll(() => tempDirectories.splice(0).forEach((path) => rmSync(path, { recursive: true, force: true })));

/** Writes `files`, a map from relative path to content, into a new directory that is removed after the tests. */
export function createTempDirectory(files = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'bt-executor-'));
  tempDirectories.push(directory);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

/** Builds a tree on a virtual clock. `leaves` maps each scripted leaf to its statuses: `{A: 'RUNNING SUCCESS'}`. */
export function createTestTree(xml, leaves = {}, plugin = () => {}) {
  const scriptedLeaves = new ScriptedLeaves(
    new Map(
      Object.entries(leaves).map(([id, statuses]) => [
        id,
        statuses.split(' ').map((name) => ({ status: parseStatus(name) })),
      ]),
    ),
  );
  const { events, types: nodes } = scriptedLeaves;
  const library = new TreeLibrary({ registry: registerPlugin(registry, plugin), overrides: { nodes } });
  const clock = new VirtualClock();
  const wake = jest.fn();
  const { definition } = library.loadText(xml, 'tree.xml');
  const tree = buildTree(definition, { clock, wake });
  const outline = createOutline(definition);
  scriptedLeaves.assignNodes(outline, createNodeFinder(outline));
  scriptedLeaves.attachHooks(tree);
  /** Ticks once, and returns the status and the events, such as `RUNNING: tick A, halt B`. */
  const tick = () => {
    const status = tree.tick();
    return events.length > 0 ? `${status}: ${events.splice(0).join(', ')}` : status;
  };
  const halt = () => {
    tree.halt();
    return events.splice(0).join(', ');
  };
  return {
    tree,
    board: tree.board,
    clock,
    wake,
    tick,
    halt,
    runTicks: (tickCount) => Array.from({ length: tickCount }, tick),
  };
}

/** Returns the formatted diagnostics of the LoadError that `xml` causes, or an empty list if it loads. */
export function getLoadErrors(xml) {
  try {
    new TreeLibrary({ registry }).loadText(xml, 'tree.xml');
  } catch (error) {
    return error.problems.map(formatDiagnostic);
  }
  return [];
}

/** Returns the diagnostics of `check` for a directory that contains `files`, with paths relative to that directory. */
export function checkFiles(files, options = {}) {
  const directory = createTempDirectory(files);
  const { diagnostics } = checkLibrary({
    registry: createDefaultRegistry(types, false),
    paths: [directory],
    ...options,
  });
  return diagnostics.map((diagnostic) => formatDiagnostic(diagnostic).replaceAll(`${directory}/`, ''));
}
