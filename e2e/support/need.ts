/** A tool or model that can't be had on this computer. */
export class Unavailable extends Error {
  /** CI provides every tool that its system has, but can't promise that a model hub answers. */
  readonly excusedInCi: boolean;

  constructor(what: string, howToGetIt: string, options: { excusedInCi?: boolean; cause?: unknown } = {}) {
    super(`Needs ${what}. ${howToGetIt}`, options);
    this.excusedInCi = options.excusedInCi ?? false;
  }

  get allowsSkip(): boolean {
    return this.excusedInCi || !process.env.CI;
  }
}

/** For a tool that no set-up can bring to another system, so that CI there may go without it. */
export function requireLinux(what: string): void {
  if (process.platform !== 'linux') throw new Unavailable(what, 'Run the tests on Linux.', { excusedInCi: true });
}

/** Playwright's `test`, or the context that Vitest hands to a test. */
interface Skipper {
  skip(condition: boolean, reason: string): void;
}

/** Waits for a tool or model. Where it can't be had, the test is skipped with how to get it; in CI it fails. */
export async function need<T>(test: Skipper, wanted: Promise<T>): Promise<T> {
  try {
    return await wanted;
  } catch (error) {
    if (error instanceof Unavailable && error.allowsSkip) {
      console.warn(`Skipped: ${error.message}`);
      test.skip(true, error.message);
    }
    throw error;
  }
}
