/** The text of a file, without a byte order mark and with `\n` line endings. `name` identifies it in diagnostics. */
export class SourceFile {
  readonly name: string;
  readonly text: string;
  private lineOffsets: number[] | undefined;

  constructor(name: string, text: string) {
    this.name = name;
    this.text = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  }

  getLocation(offset: number): SourceLocation {
    return new SourceLocation(this, offset);
  }

  /** `line` and `column` are 1-based. */
  getLocationByLine(line: number, column: number): SourceLocation {
    return this.getLocation((this.getLineOffsets()[line - 1] ?? this.text.length) + column - 1);
  }

  getLineAndColumn(offset: number): { line: number; column: number } {
    const lineOffsets = this.getLineOffsets();
    let lowIndex = 0;
    let highIndex = lineOffsets.length - 1;
    while (lowIndex < highIndex) {
      const middleIndex = (lowIndex + highIndex + 1) >> 1;
      if ((lineOffsets[middleIndex] ?? 0) <= offset) lowIndex = middleIndex;
      else highIndex = middleIndex - 1;
    }
    return { line: lowIndex + 1, column: offset - (lineOffsets[lowIndex] ?? 0) + 1 };
  }

  private getLineOffsets(): number[] {
    if (!this.lineOffsets) {
      this.lineOffsets = [0];
      for (let offset = this.text.indexOf('\n'); offset >= 0; offset = this.text.indexOf('\n', offset + 1))
        this.lineOffsets.push(offset + 1);
    }
    return this.lineOffsets;
  }
}

/** An offset in a source file. `line` and `column` are computed on demand. */
export class SourceLocation {
  readonly source: SourceFile;
  readonly offset: number;

  constructor(source: SourceFile, offset: number) {
    this.source = source;
    this.offset = offset;
  }

  get file(): string {
    return this.source.name;
  }

  get line(): number {
    return this.source.getLineAndColumn(this.offset).line;
  }

  get column(): number {
    return this.source.getLineAndColumn(this.offset).column;
  }

  toString(): string {
    return `${this.file}:${this.line}:${this.column}`;
  }
}
