import type { OpenedEngine } from '../../../native/protocol/calls.ts';
import { type EngineInstall, type EngineManifest, STOCK_SPLIT_INPUTS } from '../../../native/manifest.ts';
import type { Backend } from '../../contract/hardware.ts';
import type { Core } from '../../core.ts';
import { engineFiles } from '../../nvidia/engine-files.ts';
import { startWatchedHost, type WatchedHost } from './watched-host.ts';

export interface EngineChoice {
  backend: Backend;
  switches: Record<string, string>;
  threads: number;
}

/** A model process with the engine started, and no model yet. */
export interface OpenHost {
  host: WatchedHost;
  choice: EngineChoice;
  opened: OpenedEngine;
}

export async function openEngine(
  core: Core,
  choice: EngineChoice,
  signal?: AbortSignal,
  host: WatchedHost = startWatchedHost(core, choice.switches),
): Promise<OpenHost> {
  const { backend, threads } = choice;
  host.backend = backend;
  const files = engineFiles(core);
  const opened = await host.call('probe', (calls) => calls.open({ ...files, backend, threads }), { signal });
  return { host, choice, opened };
}

/** The manifest, cut down to what the loaded binaries really have. */
export function realManifest({ kind, manifest }: EngineInstall, opened: OpenedEngine): EngineManifest {
  const limit = kind === 'patched' && !opened.patched ? STOCK_SPLIT_INPUTS : manifest.splitInputs.limit;
  return { ...manifest, features: opened.features, splitInputs: { ...manifest.splitInputs, limit } };
}

export function engineNotice({ kind, notice }: EngineInstall, opened?: OpenedEngine): string | null {
  if (kind !== 'patched' || opened?.patched !== false) return notice;
  return 'The stock engine loaded in place of Headroom’s own, so some models run slower. Install Headroom again.';
}
