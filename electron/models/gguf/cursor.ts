/** A file that can be read in pieces, on disk or on a server. */
export interface ByteSource {
  /** What messages call it. */
  name: string;
  size: number;
  read(offset: number, length: number): Promise<Buffer>;
  /**
   * The bytes that each vocabulary took, by key and length. Quantisations of one model share theirs, so with one map
   * between them only the first is read in full.
   */
  vocabularyBytes?: Map<string, number>;
}

/** The header needs bytes that the file doesn't have. */
export class HeaderCut extends Error {}

/** The header holds something that no real one does. The message completes "its header …". */
export class HeaderAbsurd extends Error {}

/** The largest vocabularies take about 16 MiB. */
const MAX_HEADER_BYTES = 128 * 2 ** 20;
const FIRST_READ_BYTES = 128 * 2 ** 10;
const LARGEST_READ_BYTES = 4 * 2 ** 20;

/** Moves forward through a source and holds only a window of it. Reads are synchronous once `load` has fetched them. */
export class Cursor {
  position = 0;
  readonly #source: ByteSource;
  #window: Buffer = Buffer.alloc(0);
  #windowStart = 0;
  #readBytes = FIRST_READ_BYTES;

  constructor(source: ByteSource) {
    this.#source = source;
  }

  get vocabularyBytes(): Map<string, number> | undefined {
    return this.#source.vocabularyBytes;
  }

  holds(length: number): boolean {
    return this.position + length <= this.#windowStart + this.#window.length;
  }

  async load(length: number): Promise<void> {
    if (this.holds(length)) return;
    this.#requireAhead(length);
    const hasJumped = this.position > this.#windowStart + this.#window.length + FIRST_READ_BYTES;
    if (hasJumped) this.#readBytes = FIRST_READ_BYTES;
    const wanted = Math.min(Math.max(length, this.#readBytes), this.#source.size - this.position);
    this.#window = await this.#source.read(this.position, wanted);
    this.#windowStart = this.position;
    this.#readBytes = Math.min(this.#readBytes * 2, LARGEST_READ_BYTES);
    if (!this.holds(length)) throw new HeaderCut();
  }

  skip(length: number): void {
    this.#requireAhead(length);
    this.position += length;
  }

  take<T>(length: number, decode: (bytes: Buffer, offset: number) => T): T {
    const value = decode(this.#window, this.position - this.#windowStart);
    this.position += length;
    return value;
  }

  uint32(): number {
    const value = this.#window.readUInt32LE(this.position - this.#windowStart);
    this.position += 4;
    return value;
  }

  /** Inexact above 2^53, which is past every limit anyway. */
  uint64(): number {
    return this.uint32() + this.uint32() * 2 ** 32;
  }

  #requireAhead(length: number): void {
    const end = this.position + length;
    if (end > MAX_HEADER_BYTES) throw new HeaderAbsurd('claims a length that no model has');
    if (end > this.#source.size) throw new HeaderCut();
  }
}
