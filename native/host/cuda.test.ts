import { describe, expect, it } from 'vitest';
import { HOST_SOURCE } from '../../e2e/support/model-process.ts';
import { need } from '../../e2e/support/need.ts';
import { nvidiaDriver } from '../../e2e/support/nvidia-driver.ts';
import { startHostProcess } from '../../electron/engine/process/host-process.ts';
import { engineFiles } from '../../electron/nvidia/engine-files.ts';
import { root } from '../../scripts/lib/paths.js';
import { ensureEngine } from '../build/ensure.ts';

const engine = await ensureEngine({ root, env: process.env });

async function inHost(env, call) {
  const runtime = { nodePath: process.execPath, hostScript: HOST_SOURCE, engine };
  const core = { runtime, env: { ...process.env, HEADROOM_CUDA: undefined, ...env } };
  const host = startHostProcess(core, {});
  return call(host.calls, engineFiles(core)).finally(host.kill);
}
const backends = (env) => inHost(env, (calls, files) => calls.backends(files));

describe.runIf(engine.kind === 'patched' && engine.cudaBuilds.length === 2)('beside an NVIDIA driver', () => {
  it('tries CUDA first and unasked where a runtime is installed, unless it is turned off', async (context) => {
    const env = await need(context, nvidiaDriver(13_000, 86, [12]));
    expect((await backends(env))[0]).toBe('cuda');
    expect(await backends({ ...env, HEADROOM_CUDA: '0' })).not.toContain('cuda');
  });

  it('starts no process for CUDA without a runtime', async (context) => {
    const env = await need(context, nvidiaDriver(13_000, 86));
    context.skip((await backends({})).includes('cuda'), 'This computer has a CUDA runtime.');
    expect(await backends(env)).not.toContain('cuda');
  });

  it('reads the driver’s version and the card’s capability', async (context) => {
    const env = await need(context, nvidiaDriver(13_010, 121));
    const cards = await inHost(env, (calls) => calls.cudaCards(engine.folder));
    expect(cards).toEqual({ driverVersion: 13_010, capabilities: [121] });
  });

  it('opens on the CPU, without a crash, where no backend loads', async (context) => {
    const env = await need(context, nvidiaDriver(13_000, 90, [12, 13]));
    const opened = await inHost(env, (calls, files) => calls.open({ ...files, backend: 'cuda', threads: 1 }));
    expect(opened).toMatchObject({ backend: 'cpu', gpus: [], patched: true });
  });
});
