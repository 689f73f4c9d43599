import { ensureDisplay } from './lib/display.ts';
import { prepareCli } from './prepare.ts';

/** Playwright's workers inherit the environment that this leaves. The window is built by the first spec that opens it. */
export default async function setUp(): Promise<void> {
  await prepareCli();
  await ensureDisplay();
}
