/** An error that prevents a file from being parsed as XML. */
export class XmlSyntaxError extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }
}
