import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { tempFolder } from '../../e2e/support/cli.ts';
import { knownTextModel, numberedWords } from '../../e2e/support/known-text.ts';
import { HOST_SOURCE, question } from '../../e2e/support/model-process.ts';
import { nvidiaDriver } from '../../e2e/support/nvidia-driver.ts';
import { smallPack } from '../../e2e/support/small-pack.ts';
import { ensureEngine } from '../../native/build/ensure.ts';
import packageInfo from '../../package.json' with { type: 'json' };
import { root } from '../../scripts/lib/paths.js';
import { createServices } from '../services.ts';
import { engineFiles } from './engine-files.ts';

const engine = { ...(await ensureEngine({ root, env: process.env })), cudaBuilds: [] };

function install(nvidiaPack, { home = tempFolder(), env = {} } = {}) {
  const runtime = { nodePath: process.execPath, hostScript: HOST_SOURCE, engine, nvidiaPack, versions: {} };
  const services = createServices({ home, runtime, secrets: { get: () => null }, env: { ...process.env, ...env } });
  onTestFinished(services.close);
  return {
    ...services,
    home,
    pack: services.nvidiaPack,
    builds: () => engineFiles(services.core).cudaBuilds,
    files: () => readdirSync(join(home, 'nvidia')),
  };
}

describe.runIf(process.platform === 'linux' && engine.kind === 'patched')('the NVIDIA pack', () => {
  it('comes from this version’s release, goes on after a cut, and holds the libraries and licences', async () => {
    await using made = await smallPack();
    made.hub.faults = [{ cutAfter: 500 }];
    const { pack, builds, files } = install(made.seal);

    expect(await pack.download()).toBe(true);
    expect(made.asked).toEqual([`/releases/tags/v${packageInfo.version}`]);
    expect(made.hub.ranges).toEqual([undefined, 'bytes=500-']);
    expect(files()).toEqual([made.seal.id]);
    expect(readdirSync(builds()[0].folder).sort().join(' ')).toBe(
      'LICENSE-cublas.txt LICENSE-llama.cpp.txt LICENSE-runtime.txt libcublas.so.12 libcublasLt.so.12 libcudart.so.12 libggml-cuda.so whole',
    );
  });

  it('is offered once, without the network, and only on a card that it serves', async () => {
    await using made = await smallPack();
    const found = async (env, home) => {
      const { pack } = install(made.seal, { env, home });
      await pack.findCard(false);
      return pack;
    };
    const [env, home] = [await nvidiaDriver(12_040, 61), tempFolder()];
    expect((await found(await nvidiaDriver(12_020, 61))).get()).toMatchObject({ card: 'unserved', isOffered: false });
    expect((await found({ ...env, HEADROOM_CUDA: '0' })).get().isOffered).toBe(false);

    const pack = await found(env, home);
    expect(pack.get().isOffered).toBe(true);
    pack.dismiss();
    await using next = await smallPack('second');
    const updated = install(next.seal, { env, home }).pack;
    await updated.findCard(false);
    expect(updated.get()).toMatchObject({ card: 'served', isOffered: false });
    expect(made.asked).toEqual([]);
  });

  it('is not loaded by a version with another engine, which offers its own and clears the old', async () => {
    await using old = await smallPack();
    await using next = await smallPack('second');
    const { home, pack: before } = install(old.seal);
    await before.installFile(old.file);
    expect(install({ ...old.seal, fileName: 'later', sha256: 'other' }, { home }).builds()).toHaveLength(1);

    const { pack, builds, files } = install(next.seal, { home, env: await nvidiaDriver(13_000, 86) });
    await pack.findCard(true);
    expect(builds()).toEqual([]);
    expect(pack.get()).toMatchObject({ state: { kind: 'outdated' }, isOffered: true });
    await expect(pack.installFile(old.file)).rejects.toThrow('another version');
    await pack.installFile(next.file);
    expect(files()).toEqual([next.seal.id]);
  });

  it('refuses a changed, cut or missing file, and keeps what is installed', async () => {
    await using made = await smallPack();
    const { pack, builds } = install(made.seal);
    await pack.installFile(made.file);
    const bytes = readFileSync(made.file);
    const wrong = join(tempFolder(), 'wrong.nvidia-pack');
    for (const content of [null, bytes.subarray(0, -1), bytes.with(99, ~bytes[99])]) {
      if (content) writeFileSync(wrong, content);
      await expect(pack.installFile(wrong)).rejects.toThrow('wrong.nvidia-pack is not this Headroom’s NVIDIA pack');
    }
    expect(builds()).toHaveLength(1);
  });

  it('says why a download failed, installs nothing, and can try again', async () => {
    await using made = await smallPack();
    const failure = async ({ pack, builds }) => {
      expect(await pack.download()).toBe(false);
      expect(builds()).toEqual([]);
      return pack.get().state.message;
    };
    expect(await failure(install({ ...made.seal, unpackedBytes: 2 ** 50 }))).toContain('more disk space');
    expect(made.asked).toEqual([]);

    const app = install(made.seal);
    made.hub.faults = [{ damage: true }, { status: 404 }];
    expect(await failure(app)).toContain('checksum');
    expect(await failure(app)).toContain(`The release page has no ${made.seal.fileName}`);
    expect(await app.pack.download()).toBe(true);
  });

  it('never loads a half-unpacked folder, and Cancel leaves nothing', async () => {
    await using made = await smallPack();
    const { pack, builds, files, home } = install(made.seal);
    mkdirSync(join(home, 'nvidia', made.seal.id), { recursive: true });
    writeFileSync(join(home, 'nvidia', made.seal.id, 'libggml-cuda.so'), 'half');
    expect(builds()).toEqual([]);

    made.hub.faults = [{ stallAfter: 500 }];
    const downloading = pack.download();
    await vi.waitUntil(() => pack.get().state.progress?.bytes === 500, 10_000);
    await pack.remove();
    expect(await downloading).toBe(false);
    expect(files()).toEqual([]);
    expect(pack.get().state).toEqual({ kind: 'absent' });
  });

  it('is used without a restart, and can be removed during an answer', async () => {
    await using made = await smallPack();
    const mark = join(tempFolder(), 'loaded');
    const app = install(made.seal, { env: { ...(await nvidiaDriver(13_000, 90)), BACKEND_MARK: mark } });
    const words = numberedWords(60);
    const model = { path: await knownTextModel(words), settings: { threads: 1 } };
    await app.engine.load(model);
    expect(existsSync(mark)).toBe(false);

    await app.pack.installFile(made.file);
    await vi.waitUntil(() => existsSync(mark), 20_000);
    const answering = app.engine.answer(model, { prompt: question('Count.') });
    await app.pack.remove();
    expect(await answering).toMatchObject({ stopReason: 'end' });
    expect(app.files()).toEqual([]);
    expect(app.engine.reports.list()).toEqual([]);
  });
});
