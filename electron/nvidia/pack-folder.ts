import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, globSync, statSync } from 'node:fs';
import { mkdir, rm, statfs, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { HeadroomError } from '../contract/errors.ts';
import { formatBytes } from '../contract/units.ts';
import type { PackSeal } from './seal.ts';

/** Written last and removed first. A folder without it is never loaded, so no step has to be atomic. */
const WHOLE_FILE = 'whole';

/** The pack's place in the data folder. */
export class PackFolder {
  readonly root: string;
  readonly libraries: string;
  readonly download: string;
  readonly #seal: PackSeal;

  constructor(home: string, seal: PackSeal) {
    this.root = join(home, 'nvidia');
    this.libraries = join(this.root, seal.id);
    this.download = join(this.root, `${seal.sha256}.part`);
    this.#seal = seal;
  }

  isInstalled = (): boolean => existsSync(join(this.libraries, WHOLE_FILE));
  hasAnyPack = (): boolean => this.#find(`*/${WHOLE_FILE}`).length > 0;
  isEmpty = (): boolean => this.#find('*').length === 0;
  downloadedBytes = (): number => statSync(this.download, { throwIfNoEntry: false })?.size ?? 0;

  /** Clears what other versions and broken runs left, and checks that the pack and `moreBytes` fit. */
  async makeRoom(moreBytes: number): Promise<void> {
    await this.clear(this.download);
    await mkdir(this.root, { recursive: true });
    const { bavail, bsize } = await statfs(this.root);
    const shortBytes = this.#seal.unpackedBytes + moreBytes - bavail * bsize;
    if (shortBytes <= 0) return;
    throw new HeadroomError(
      'download-failed',
      `The NVIDIA pack needs ${formatBytes(shortBytes)} more disk space in ${this.root}. Free some, and try again.`,
    );
  }

  async isSealed(file: string, signal: AbortSignal): Promise<boolean> {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size !== this.#seal.bytes) return false;
    const hash = createHash('sha256');
    await pipeline(createReadStream(file), hash, { signal });
    return hash.digest('hex') === this.#seal.sha256;
  }

  /** The caller has checked the file against the seal. */
  async unpack(file: string, signal: AbortSignal): Promise<void> {
    const { default: yauzl } = await import('yauzl');
    const zip = await yauzl.openPromise(file, { autoClose: false });
    try {
      await mkdir(this.libraries, { recursive: true });
      for await (const entry of zip.eachEntry()) {
        const target = createWriteStream(join(this.libraries, basename(entry.fileName)), { flush: true });
        await pipeline(await zip.openReadStreamPromise(entry), target, { signal });
      }
      await writeFile(join(this.libraries, WHOLE_FILE), '');
    } catch (error) {
      await this.clear(this.download);
      throw error;
    } finally {
      zip.close();
    }
  }

  /** Windows keeps the libraries that a process has loaded. Those go the next time. */
  async clear(kept?: string): Promise<void> {
    for (const file of this.#find(`*/${WHOLE_FILE}`)) await rm(file);
    for (const path of this.#find('*').filter((each) => each !== kept)) {
      await rm(path, { recursive: true, force: true }).catch(() => {});
    }
  }

  #find(pattern: string): string[] {
    return globSync(pattern, { cwd: this.root }).map((name) => join(this.root, name));
  }
}
