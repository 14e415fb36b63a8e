import type { Blackboard } from '../core/blackboard.ts';
import { resolvePortSource, type PortContext } from '../core/port-context.ts';
import { MissingPortError, type Binder, type Port } from '../core/ports.ts';
import { stringType } from '../core/value-types.ts';
import { getErrorMessage } from '../util/errors.ts';
import type { Expression } from './ast.ts';
import { combineOperands, type CompiledExpression, type Subject, type SymbolTable } from './compiled-expression.ts';
import { compileExpression } from './compiler.ts';
import { applyAbstraction } from './data-flow.ts';
import { ScriptDescription } from './description.ts';
import { memoizeTerm } from './memoized-term.ts';
import { isTruthyResult } from './operators.ts';
import { parseScript } from './parser.ts';
import type { Term } from './term.ts';

/** A script that is bound to a blackboard. */
export interface BoundScript {
  /** Executes the statements, and returns the value of the last. */
  run(): unknown;
  /** Like `run`, but returns whether that value is true as a condition. */
  isTrue(): boolean;
  /** Returns the source and the current values of its inputs, such as `level > 0.2 (level = 0.15)`. */
  describe(): string;
}

class ScriptBinding implements BoundScript {
  private readonly term: Term;
  private readonly script: Script;
  private readonly blackboard: Blackboard;
  private readonly subject: Subject | undefined;
  private inputTerms: readonly Term[] | undefined = undefined;

  constructor(term: Term, script: Script, blackboard: Blackboard, subject: Subject | undefined) {
    this.term = term;
    this.script = script;
    this.blackboard = blackboard;
    this.subject = subject;
  }

  run(): unknown {
    return this.term.read();
  }

  isTrue(): boolean {
    return isTruthyResult(this.term.read());
  }

  describe(): string {
    const description = this.script.getDescription();
    return description.format((this.inputTerms ??= description.bindInputs(this.blackboard, this.subject)));
  }
}

function combineStatements(statements: readonly CompiledExpression[]): CompiledExpression {
  if (statements.length === 1) return statements[0] as CompiledExpression;
  return combineOperands(statements, (terms) => () => {
    let value: unknown;
    for (const term of terms) value = term.read();
    return value;
  });
}

/** A compiled script. The constructor throws if `source` is invalid. */
export class Script {
  readonly statements: readonly Expression[];
  private readonly bindStatements: CompiledExpression;
  private description: ScriptDescription | undefined;
  private readonly source: string;
  private readonly symbols: SymbolTable;

  constructor(source: string, symbols: SymbolTable) {
    this.source = source;
    this.symbols = symbols;
    this.statements = parseScript(source);
    this.bindStatements = combineStatements(
      this.statements.map((statement) => applyAbstraction(compileExpression(statement, symbols), statement, symbols)),
    );
  }

  bind(blackboard: Blackboard, subject?: Subject): BoundScript {
    const term = memoizeTerm(this.bindStatements(blackboard, subject), blackboard);
    return new ScriptBinding(term, this, blackboard, subject);
  }

  /** It is compiled on the first call. */
  getDescription(): ScriptDescription {
    return (this.description ??= new ScriptDescription(this.source, this.statements, this.symbols));
  }
}

export function createSymbolTable(context: PortContext, port: string): SymbolTable {
  // A key that the script has assigned is not an input of its node.
  let assignedKeys: Set<string> | undefined;
  return {
    constants: context.constants,
    resolveReference: (name) => context.resolveReference(name, port, false),
    recordRead: (key) => void (assignedKeys?.has(key) || context.recordRead(key)),
    recordParameter: (parameter) => context.recordParameter(parameter),
    recordWrite(key) {
      (assignedKeys ??= new Set()).add(key);
      context.recordWrite(key);
    },
  };
}

/** Prepares a script whose source is the blackboard entry `key`. It is recompiled when that value changes. */
function prepareDynamicScript(key: string, symbols: SymbolTable): Binder<BoundScript> {
  symbols.recordRead(key);
  return (blackboard) => {
    const entry = blackboard.getEntry(key);
    blackboard.root.hasDynamicReader = true;
    let cachedSource: string | undefined;
    let cachedScript: BoundScript;
    const getCurrentScript = (): BoundScript => {
      const source = stringType.convert(entry.read());
      if (source === cachedSource) return cachedScript;
      try {
        cachedScript = new Script(source, symbols).bind(blackboard);
      } catch (error) {
        throw new Error(`the script in {${key}}: ${getErrorMessage(error)}`, { cause: error });
      }
      cachedSource = source;
      return cachedScript;
    };
    return {
      run: () => getCurrentScript().run(),
      isTrue: () => getCurrentScript().isTrue(),
      describe: () => getCurrentScript().describe(),
    };
  };
}

/** @param sourceIfEmpty the script to use for `port=""`. If undefined, an empty port is an error. */
export function createScriptPort(description: string, sourceIfEmpty?: string): Port<BoundScript> {
  return {
    direction: 'input',
    type: 'script',
    description,
    isRequired: true,
    prepare(context, name) {
      const source = resolvePortSource(context, name, false, context.getText(name) === '' ? sourceIfEmpty : undefined);
      if (!source) throw new MissingPortError();
      const symbols = createSymbolTable(context, name);
      // Substitution does not apply to a script, so a value can never become part of its source.
      const resolvedSource = ('key' in source && source.literal) || source;
      if ('key' in resolvedSource) return prepareDynamicScript(resolvedSource.key, symbols);
      const script = new Script(resolvedSource.text, symbols);
      return (blackboard) => script.bind(blackboard);
    },
  };
}
