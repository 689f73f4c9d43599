import { createHash } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';
import { MIB } from '../../contract/units.ts';

/** Chunks that arrive during a write gather for the next, up to this much. */
const BATCH_BYTES = MIB;

/** A file that grows at its end, with the hash of all that it holds. */
export class PartialFile implements AsyncDisposable {
  bytes = 0;
  readonly #file: FileHandle;
  #hash = createHash('sha256');
  #batch: Buffer[] = [];
  #batchBytes = 0;
  #writing: Promise<void> = Promise.resolve();
  #isWriting = false;

  private constructor(file: FileHandle) {
    this.#file = file;
  }

  static async open(path: string): Promise<PartialFile> {
    await (await open(path, 'a')).close();
    // Windows can't truncate a file that is open for appending.
    return new PartialFile(await open(path, 'r+'));
  }

  /** Takes up what an earlier run left. */
  async readExisting(signal?: AbortSignal): Promise<void> {
    const { size } = await this.#file.stat();
    const buffer = Buffer.allocUnsafe(BATCH_BYTES);
    while (this.bytes < size) {
      signal?.throwIfAborted();
      const { bytesRead } = await this.#file.read(buffer, 0, buffer.length, this.bytes);
      if (bytesRead === 0) return;
      this.#hash.update(buffer.subarray(0, bytesRead));
      this.bytes += bytesRead;
    }
  }

  async append(chunk: Buffer): Promise<void> {
    this.#hash.update(chunk);
    this.#batch.push(chunk);
    this.#batchBytes += chunk.length;
    this.bytes += chunk.length;
    if (!this.#isWriting) this.#startWriting();
    if (this.#batchBytes >= BATCH_BYTES) await this.#writing;
  }

  async flush(): Promise<void> {
    await this.#writing;
  }

  async empty(): Promise<void> {
    await this.flush();
    await this.#file.truncate(0);
    this.#hash = createHash('sha256');
    this.bytes = 0;
  }

  sha256(): string {
    return this.#hash.copy().digest('hex');
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#file.close();
  }

  #startWriting(): void {
    this.#isWriting = true;
    this.#writing = this.#writeBatches();
    // A failure leaves the batch to fill, and is thrown then or by `flush`.
    this.#writing.catch(() => {});
  }

  async #writeBatches(): Promise<void> {
    do {
      const length = this.#batchBytes;
      this.#batchBytes = 0;
      await this.#write(this.#batch.splice(0), length, this.bytes - length);
    } while (this.#batchBytes > 0);
    this.#isWriting = false;
  }

  /** A disk that fills takes part of a write without an error, which only the next write gives. */
  async #write(chunks: Buffer[], length: number, position: number): Promise<void> {
    const { bytesWritten } = await this.#file.writev(chunks, position);
    if (bytesWritten === length) return;
    await this.#write([Buffer.concat(chunks).subarray(bytesWritten)], length - bytesWritten, position + bytesWritten);
  }
}
