import { rm } from 'node:fs/promises';
import { basename } from 'node:path';
import * as z from 'zod';
import { withLock } from '../../native/lock.ts';
import { runsOn } from '../../native/protocol/cuda.ts';
import { HeadroomError, toFailure } from '../contract/errors.ts';
import type { PackState, PackStatus } from '../contract/nvidia.ts';
import { createChanges, type Observable } from '../contract/observable.ts';
import type { Core } from '../core.ts';
import type { Engine } from '../engine/engine.ts';
import { startWatchedHost } from '../engine/process/watched-host.ts';
import { progressAtRest } from '../models/downloads/meter.ts';
import type { Http } from '../models/hub/http.ts';
import { preference } from '../store/preference.ts';
import { downloadPack } from './download.ts';
import { isCudaOff } from './engine-files.ts';
import { PackFolder } from './pack-folder.ts';
import type { PackSeal } from './seal.ts';

const LOCK = 'nvidia-pack';

/** CUDA for an installer, which is too small to hold it. Only `download` uses the network. */
export interface NvidiaPack extends Observable<PackStatus> {
  findCard(onlyToOffer: boolean): Promise<void>;
  /** Whether it ended with the pack installed. A failure goes into the status. */
  download(): Promise<boolean>;
  /** Throws a `HeadroomError` where the file is not the sealed one. */
  installFile(path: string): Promise<void>;
  dismiss(): void;
  remove(): Promise<void>;
  close(): Promise<void>;
}

interface Parts {
  http: Http;
  engine: Pick<Engine, 'settings' | 'backendsChanged'>;
}

export function createNvidiaPack(core: Core, seal: PackSeal, { http, engine }: Parts): NvidiaPack {
  const folder = new PackFolder(core.home, seal);
  const answeredId = preference(core.db, 'nvidia.answeredPack', z.string().nullable(), null);
  const changes = createChanges();
  const closing = new AbortController();
  let card: PackStatus['card'] = 'none';
  let finding: Promise<void> | undefined;
  /** Work under way, or its failure. Without it, the disk tells the state. */
  let passing: PackState | null = null;
  let running: { stopping: AbortController; ended: Promise<unknown> } | null = null;

  function show(state: PackState | null): void {
    passing = state;
    changes.notify();
  }

  /** One who declined is not asked again. One whose pack an update has outdated is, once. */
  function mayOffer(): boolean {
    const { backend = 'auto' } = engine.settings.get();
    if (isCudaOff(core) || (backend !== 'auto' && backend !== 'cuda') || folder.isInstalled()) return false;
    return answeredId.get() === null || (answeredId.get() !== seal.id && folder.hasAnyPack());
  }

  async function askDriver(): Promise<void> {
    const host = startWatchedHost(core, {});
    const cards = await host
      .call('probe', (calls) => calls.cudaCards(core.runtime.engine.folder), { signal: closing.signal })
      .catch(() => null);
    await host.end();
    if (cards?.capabilities.length) card = runsOn(seal, cards) ? 'served' : 'unserved';
    changes.notify();
  }

  async function stop(): Promise<void> {
    running?.stopping.abort();
    await running?.ended;
  }

  /** `fetch` gives the path of the checked file. Returns false where it was stopped. */
  async function install(first: PackState, fetch: (signal: AbortSignal) => Promise<string>): Promise<boolean> {
    // A dropped file takes over from a download, and the newest call from any other.
    while (running) await stop();
    const stopping = new AbortController();
    const { signal } = stopping;
    async function work(): Promise<void> {
      if (folder.isInstalled()) return;
      const file = await fetch(signal);
      show({ kind: 'installing' });
      await folder.unpack(file, signal);
      await rm(folder.download, { force: true });
    }
    show(first);
    const working = withLock(core.home, LOCK, work, signal).finally(() => {
      running = null;
      show(null);
    });
    running = { stopping, ended: working.catch(() => {}) };
    try {
      await working;
    } catch (error) {
      if (signal.aborted) return false;
      throw explainDiskError(error, folder.root);
    }
    answeredId.set(seal.id);
    engine.backendsChanged();
    return true;
  }

  return {
    subscribe: changes.subscribe,
    get: () => ({
      state: passing ?? { kind: folder.isInstalled() ? 'installed' : folder.hasAnyPack() ? 'outdated' : 'absent' },
      fileName: seal.fileName,
      bytes: seal.bytes,
      unpackedBytes: seal.unpackedBytes,
      canDownload: Boolean(seal.releasePage),
      card,
      isRemovable: !folder.isEmpty(),
      isOffered: card === 'served' && mayOffer(),
    }),

    async findCard(onlyToOffer) {
      if (!isCudaOff(core) && (!onlyToOffer || mayOffer())) await (finding ??= askDriver());
    },

    download() {
      answeredId.set(seal.id);
      const progress = progressAtRest(folder.downloadedBytes(), seal.bytes);
      return install({ kind: 'downloading', progress }, async (signal) => {
        await folder.makeRoom(seal.bytes - folder.downloadedBytes());
        await downloadPack(http, seal, folder, {
          signal,
          onProgress: (reached) => show({ kind: 'downloading', progress: reached }),
        });
        return folder.download;
      }).catch((error) => {
        show({ kind: 'failed', message: toFailure(error).message });
        return false;
      });
    },

    async installFile(path) {
      if (!(await folder.isSealed(path, closing.signal))) {
        const reason = 'It is damaged, incomplete, or made for another version';
        throw new HeadroomError(
          'invalid-input',
          `${basename(path)} is not this Headroom’s NVIDIA pack. ${reason}. This one takes ${seal.fileName}.`,
        );
      }
      const isInstalled = await install({ kind: 'installing' }, () => folder.makeRoom(0).then(() => path));
      if (!isInstalled) throw new HeadroomError('cancelled', 'The NVIDIA pack was not installed.');
    },

    dismiss() {
      answeredId.set(seal.id);
      show(running ? passing : null);
    },

    async remove() {
      answeredId.set(seal.id);
      await stop();
      // A running model keeps the libraries that it has mapped, so its answer goes on.
      await withLock(core.home, LOCK, () => folder.clear(), closing.signal);
      engine.backendsChanged();
      show(null);
    },

    async close() {
      closing.abort();
      await Promise.all([stop(), finding]);
    },
  };
}

function explainDiskError(error: unknown, folder: string): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (!syscall) return error;
  const isFull = code === 'ENOSPC' || code === 'EDQUOT';
  const fault = isFull
    ? `The disk of ${folder} is full. Free some space`
    : `Headroom can’t write to ${folder} (${code}). Check its drive`;
  return new HeadroomError('download-failed', `${fault}, and try again.`);
}
