import type { DownloadProgress } from '../../contract/models.ts';

const REPORT_EVERY_MS = 200;
const SPEED_WINDOW_MS = 5000;

/** Turns byte counts into progress, a few times a second. Speed is that of the last few seconds. */
export class Meter {
  readonly #totalBytes: number | null;
  readonly #report: (progress: DownloadProgress) => void;
  #bytes: number;
  #samples: { atMs: number; bytes: number }[] = [];

  constructor(bytes: number, totalBytes: number | null, report: (progress: DownloadProgress) => void) {
    this.#bytes = bytes;
    this.#totalBytes = totalBytes;
    this.#report = report;
  }

  reach(bytes: number): void {
    if (bytes < this.#bytes) this.#samples = [];
    this.#bytes = bytes;
    const atMs = performance.now();
    const last = this.#samples.at(-1);
    if (last && atMs - last.atMs < REPORT_EVERY_MS && bytes !== this.#totalBytes) return;

    this.#samples = [...this.#samples.filter((sample) => atMs - sample.atMs < SPEED_WINDOW_MS), { atMs, bytes }];
    const first = this.#samples[0]!;
    this.#send(atMs > first.atMs ? Math.round(((bytes - first.bytes) / (atMs - first.atMs)) * 1000) : 0, null);
  }

  waitFor(reason: string): void {
    this.#samples = [];
    this.#send(0, reason);
  }

  #send(bytesPerSecond: number, waitingFor: string | null): void {
    const [bytes, totalBytes] = [this.#bytes, this.#totalBytes];
    const secondsLeft =
      totalBytes !== null && bytesPerSecond > 0 ? Math.ceil((totalBytes - bytes) / bytesPerSecond) : null;
    this.#report({ bytes, totalBytes, bytesPerSecond, secondsLeft, waitingFor });
  }
}
