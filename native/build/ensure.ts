import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type BuildFailure, cachedEngineFolder, type EngineSource, failureFile, readBuildFailure } from '../cache.ts';
import { locateEngine } from '../locate.ts';
import type { EngineInstall } from '../manifest.ts';
import { findTools, fingerprintTools, INSTALL_ADVICE } from './tools.ts';

const STOCK = 'Headroom is running the stock engine, which is slower on small GPUs';

/**
 * Builds the patched engine unless it is cached, and writes only to standard error. Where it can't be built,
 * the result is the stock engine with a notice; in CI or with `required` that is an error instead.
 * `HEADROOM_ENGINE` has no say here: it only chooses what runs.
 */
export async function ensureEngine({
  root,
  env,
  required,
}: EngineSource & { required?: boolean }): Promise<EngineInstall> {
  const source = { root, env: { ...env, HEADROOM_ENGINE: undefined } };
  const located = locateEngine(source);
  if (located.kind === 'patched') return located;

  const mustBePatched = required || !['', '0', 'false', undefined].includes(env.CI);
  const notice = await tryToBuild(source, mustBePatched).catch((error: Error) => `${STOCK}: ${error.message}`);
  if (!notice) return locateEngine(source);
  if (mustBePatched)
    throw new Error(`CI and releases need the patched engine. ${notice.replace(STOCK, 'It was not built')}`);

  return { ...located, notice };
}

/** Returns the notice, where it fails. */
async function tryToBuild(source: EngineSource, retries: boolean): Promise<string | undefined> {
  const folder = cachedEngineFolder(source);
  mkdirSync(dirname(folder), { recursive: true });
  const tools = findTools(source.env);
  if ('missing' in tools) {
    return remember(folder, {
      tools: '',
      notice: `${STOCK}: no ${tools.missing} was found. ${INSTALL_ADVICE}, then start Headroom again.`,
    });
  }
  const fingerprint = fingerprintTools(tools);
  const { withLock } = await import('../lock.ts');
  return withLock(dirname(folder), basename(folder), async () => {
    // Another process may have built it, or failed to, while this one waited.
    if (locateEngine(source).kind === 'patched') return undefined;
    const failure = readBuildFailure(folder);
    if (failure?.tools === fingerprint && !retries) return failure.notice;

    console.error('Building the engine. This happens once, and takes a minute or two…');
    try {
      const { buildEngine } = await import('./build.ts');
      await buildEngine(source, tools, folder);
      rmSync(failureFile(folder), { force: true });
      return undefined;
    } catch (error) {
      const { message, signal } = error as Error & { signal?: string };
      console.error(message);
      const notice = `${STOCK}: the build failed. ${INSTALL_ADVICE}. Headroom tries again when they change, or tomorrow.`;
      // A compiler that was interrupted has not failed.
      return remember(folder, { tools: signal ? '' : fingerprint, notice });
    }
  });
}

function remember(folder: string, failure: BuildFailure): string {
  writeFileSync(failureFile(folder), JSON.stringify(failure));
  return failure.notice;
}
