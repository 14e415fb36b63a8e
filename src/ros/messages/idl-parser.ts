import type { MessageDefinitionField } from '@foxglove/message-definition';

/** A comment or a preprocessor directive, which is skipped, or else a token. */
const TOKEN_PATTERN = /\/\/.*|\/\*[^]*?\*\/|#.*|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?:[\w.+-]|::)+|\S)/g;
const PYTHON_ITEM_PATTERN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w.+-]+/g;

/** The names that differ from those in a .msg file. */
const PRIMITIVE_TYPES = new Map(
  Object.entries({
    boolean: 'bool',
    octet: 'uint8',
    char: 'int8',
    float: 'float32',
    double: 'float64',
    short: 'int16',
    long: 'int32',
    'long long': 'int64',
    'unsigned short': 'uint16',
    'unsigned long': 'uint32',
    'unsigned long long': 'uint64',
  }),
);
const ESCAPED_CHARACTERS = new Map(Object.entries({ n: '\n', r: '\r', t: '\t' }));
/** The member that rosidl adds to a struct without fields. */
const PLACEHOLDER_MEMBER = 'structure_needs_at_least_one_member';

type FieldType = Omit<MessageDefinitionField, 'name'>;
type Literal = boolean | number | bigint | string;

function unquoteString(token: string): string {
  if (!/^["']/.test(token)) return token;
  return token.slice(1, -1).replace(/\\(.)/g, (_, character: string) => ESCAPED_CHARACTERS.get(character) ?? character);
}

function convertLiteral(text: string, type: string): Literal {
  if (type.endsWith('string')) return text;
  if (type === 'bool') return /^(true|1)$/i.test(text);
  return type.endsWith('int64') ? BigInt(text) : Number(text);
}

/** rosidl writes the default value of an array as a string that contains a Python tuple. */
function convertDefaultValue(text: string, { type, isArray }: FieldType): MessageDefinitionField['defaultValue'] {
  if (!isArray) return convertLiteral(text, type);
  const items = text.match(PYTHON_ITEM_PATTERN) ?? [];
  return items.map((item) => convertLiteral(unquoteString(item), type)) as MessageDefinitionField['defaultValue'];
}

class IdlParser {
  readonly membersByStruct = new Map<string, MessageDefinitionField[]>();
  private readonly typedefs = new Map<string, FieldType>();
  private readonly tokens: string[];
  private index = 0;

  constructor(text: string) {
    this.tokens = Array.from(text.matchAll(TOKEN_PATTERN), (match) => match[1]).filter((token) => token !== undefined);
  }

  parseFile(): void {
    while (this.index < this.tokens.length) this.parseDefinition('');
  }

  private parseDefinition(moduleName: string): void {
    this.parseAnnotations();
    const keyword = this.readToken();
    if (keyword === 'module' || keyword === 'struct') {
      const name = this.readToken();
      this.expectToken('{');
      while (!this.acceptToken('}')) {
        if (keyword === 'module') this.parseDefinition(name);
        else this.parseMembers(name);
      }
    } else if (keyword === 'typedef') {
      const { name, ...type } = this.parseDeclarator(this.parseType());
      this.typedefs.set(name, type);
    } else if (keyword === 'const') {
      const { name, type } = this.parseDeclarator(this.parseType());
      this.expectToken('=');
      const value = convertLiteral(this.readLiteral(), type);
      this.addMember(moduleName.replace(/_Constants$/, ''), { name, type, isConstant: true, value });
    } else {
      throw new Error(`expected module, struct, typedef or const, found "${keyword}"`);
    }
    this.expectToken(';');
  }

  private addMember(structName: string, member: MessageDefinitionField): void {
    const members = this.membersByStruct.getOrInsertComputed(structName, () => []);
    if (member.name !== PLACEHOLDER_MEMBER) members.push(member);
  }

  private parseMembers(structName: string): void {
    const defaultText = this.parseAnnotations();
    const type = this.parseType();
    do {
      const field = this.parseDeclarator(type);
      if (defaultText !== undefined) field.defaultValue = convertDefaultValue(defaultText, field);
      this.addMember(structName, field);
    } while (this.acceptToken(','));
    this.expectToken(';');
  }

  /** Returns the value of `@default`. Other annotations do not affect serialization. */
  private parseAnnotations(): string | undefined {
    let defaultText: string | undefined;
    while (this.acceptToken('@')) {
      const name = this.readToken();
      if (!this.acceptToken('(')) continue;
      while (!this.acceptToken(')')) {
        const text = this.readLiteral();
        if (name === 'default') defaultText = text;
      }
    }
    return defaultText;
  }

  private parseDeclarator(type: FieldType): MessageDefinitionField {
    const field = { ...type, name: this.readToken() };
    return this.acceptToken('[') ? { ...field, isArray: true, arrayLength: this.readSize(']') } : field;
  }

  private parseType(): FieldType {
    let name = this.readToken();
    while (/(^unsigned|long)$/.test(name) && /^(short|long|double)$/.test(this.tokens[this.index] ?? '')) {
      name += ` ${this.readToken()}`;
    }
    if (name === 'sequence') {
      this.expectToken('<');
      const sequenceType = { ...this.parseType(), isArray: true };
      if (this.acceptToken(',')) return { ...sequenceType, arrayUpperBound: this.readSize('>') };
      this.expectToken('>');
      return sequenceType;
    }
    if (/^w?string$/.test(name) && this.acceptToken('<')) return { type: name, upperBound: this.readSize('>') };
    if (name === 'long double' || name === 'wchar') throw new Error(`the type ${name} is not supported`);
    const type = PRIMITIVE_TYPES.get(name) ?? name.replaceAll('::', '/');
    return this.typedefs.get(name) ?? { type, isComplex: /[A-Z]/.test(type) };
  }

  private readSize(closingToken: string): number {
    const token = this.readToken();
    if (!/^\d+$/.test(token)) throw new Error(`expected a size, found "${token}"`);
    this.expectToken(closingToken);
    return Number(token);
  }

  /** Adjacent string literals are concatenated. */
  private readLiteral(): string {
    const token = this.readToken();
    let text = unquoteString(token);
    while (token.startsWith('"') && this.tokens[this.index]?.startsWith('"')) text += unquoteString(this.readToken());
    return text;
  }

  private readToken(): string {
    const token = this.tokens[this.index++];
    if (token === undefined) throw new Error('unexpected end of file');
    return token;
  }

  private acceptToken(expectedToken: string): boolean {
    const isMatch = this.tokens[this.index] === expectedToken;
    if (isMatch) this.index++;
    return isMatch;
  }

  private expectToken(expectedToken: string): void {
    const token = this.readToken();
    if (token !== expectedToken) throw new Error(`expected "${expectedToken}", found "${token}"`);
  }
}

/**
 * Parses the subset of OMG IDL that rosidl accepts, and returns the constants and fields of each struct by its name.
 * General IDL parsers reject files that rosidl accepts, such as those with a field named `sequence`.
 */
export function parseIdl(text: string): ReadonlyMap<string, MessageDefinitionField[]> {
  const parser = new IdlParser(text);
  parser.parseFile();
  return parser.membersByStruct;
}
