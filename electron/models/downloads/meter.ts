import type { DownloadProgress } from '../../contract/models.ts';

const REPORT_EVERY_MS = 250;
const SPEED_WINDOW_MS = 5000;

export function progressAtRest(
  bytes: number,
  totalBytes: number | null,
  waitingFor: string | null = null,
): DownloadProgress {
  return { bytes, totalBytes, bytesPerSecond: 0, secondsLeft: null, waitingFor };
}

/** Reports a download a few times a second, also while it stalls. Speed is that of the last few seconds. */
export class Meter implements Disposable {
  readonly #totalBytes: number | null;
  readonly #report: (progress: DownloadProgress) => void;
  #bytes: number;
  #samples: { atMs: number; bytes: number }[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(bytes: number, totalBytes: number | null, report: (progress: DownloadProgress) => void) {
    this.#bytes = bytes;
    this.#totalBytes = totalBytes;
    this.#report = report;
  }

  reach(bytes: number): void {
    if (bytes < this.#bytes) this.#samples = [];
    const isNews = !this.#timer || (bytes === this.#totalBytes && bytes !== this.#bytes);
    this.#bytes = bytes;
    this.#timer ??= setInterval(() => this.#measure(), REPORT_EVERY_MS);
    if (isNews) this.#measure();
  }

  waitFor(reason: string): void {
    this[Symbol.dispose]();
    this.#report(progressAtRest(this.#bytes, this.#totalBytes, reason));
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#samples = [];
  }

  #measure(): void {
    const [atMs, bytes, totalBytes] = [performance.now(), this.#bytes, this.#totalBytes];
    this.#samples = [...this.#samples.filter((sample) => atMs - sample.atMs < SPEED_WINDOW_MS), { atMs, bytes }];
    const first = this.#samples[0]!;
    const bytesPerSecond = atMs > first.atMs ? Math.round(((bytes - first.bytes) / (atMs - first.atMs)) * 1000) : 0;
    const secondsLeft =
      totalBytes !== null && bytesPerSecond > 0 ? Math.ceil((totalBytes - bytes) / bytesPerSecond) : null;
    this.#report({ bytes, totalBytes, bytesPerSecond, secondsLeft, waitingFor: null });
  }
}
