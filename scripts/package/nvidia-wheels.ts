import { createHash } from 'node:crypto';
import { createReadStream, globSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import envPaths from 'env-paths';
import { run } from '../../native/build/tools.ts';

/** NVIDIA's own packages, of the CUDA release that the backend was built with. */
const WHEELS = [
  {
    name: 'nvidia_cuda_runtime_cu12',
    version: '12.4.127',
    linux: '64403288fa2136ee8e467cdc9c9427e0434110899d07c779f25b5c068934faa5',
    win32: '09c2e35f48359752dfa822c09918211844a3d93c100a715d79b59591130c5e1e',
  },
  {
    name: 'nvidia_cublas_cu12',
    version: '12.4.5.8',
    linux: '2fc8da60df463fdefa81e323eef2e36489e1c94335b5358bcb38360adf75ac9b',
    win32: '5a796786da89203a0657eda402bcdcec6180254a8ac22d72213abc42069522dc',
  },
];
const SYSTEMS = {
  linux: { python: 'python3', tag: 'manylinux2014_x86_64' },
  win32: { python: 'python', tag: 'win_amd64' },
};

export async function sha256Of(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

/** The wheels' paths in the user's cache. pip fetches them, from wherever it is set to look, and installs nothing. */
export async function fetchWheels(): Promise<string[]> {
  const system = process.platform === 'win32' ? 'win32' : 'linux';
  const { python, tag } = SYSTEMS[system];
  const cache = join(envPaths('headroom', { suffix: '' }).cache, 'wheels');
  const paths: string[] = [];
  for (const { name, version, [system]: sha256 } of WHEELS) {
    const find = (): string | undefined => globSync(`${name}-${version}-*${tag}*.whl`, { cwd: cache })[0];
    const options = ['--quiet', '--no-deps', '--only-binary=:all:', '--platform', tag, '--dest', cache];
    if (!find()) await run(python, ['-m', 'pip', 'download', ...options, `${name}==${version}`], '.', process.env);
    const path = join(cache, find() ?? `${name}.whl`);
    if ((await sha256Of(path)) !== sha256) {
      rmSync(path);
      throw new Error(`${name} ${version} does not have its pinned hash, and was discarded.`);
    }
    paths.push(path);
  }
  return paths;
}
