import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { allowedCpus, cpuList } from '../../../native/cpu-list.ts';
import { controlGroupFolders, readSystemFile, type ReadSystemFile } from './system-files.ts';

const run = promisify(execFile);
const QUERY_TIMEOUT_MS = 10_000;

/**
 * How many threads generation should use: one for each physical performance core that this process may run on.
 * The threads spin while they wait for each other, so one too many costs far more than one too few.
 */
export async function countUsableCores(): Promise<number> {
  const logical = availableParallelism();
  const cores = await countPhysicalCores().catch(() => 0);
  return Math.max(1, Math.min(logical, cores || Math.floor(logical / 2)));
}

async function countPhysicalCores(): Promise<number> {
  if (process.platform === 'linux') return linuxCores(readSystemFile);
  const options = { timeout: QUERY_TIMEOUT_MS, windowsHide: true };
  if (process.platform === 'darwin') {
    return Number((await run('/usr/sbin/sysctl', ['-n', 'hw.perflevel0.physicalcpu'], options)).stdout);
  }
  const query = '(Get-CimInstance Win32_Processor | Measure-Object NumberOfCores -Sum).Sum';
  const { stdout } = await run('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', query], options);
  return coresWithSiblings(Number(stdout), availableParallelism());
}

/** Where only some cores run two threads, as on Intel's hybrid processors, those are the performance cores. */
export function coresWithSiblings(physical: number, logical: number): number {
  return logical > physical && logical < 2 * physical ? logical - physical : physical;
}

export function linuxCores(read: ReadSystemFile): number {
  const allowed = allowedCpus(read('/proc/self/status'));
  const about = (cpu: number, file: string): string => read(`/sys/devices/system/cpu/cpu${cpu}/${file}`).trim();

  // Intel lists its efficiency cores; Arm rates each core's capacity.
  const efficient = new Set(cpuList(read('/sys/devices/cpu_atom/cpus')));
  const bestCapacity = Math.max(...allowed.map((cpu) => Number(about(cpu, 'cpu_capacity'))));
  const fast = allowed.filter((cpu) => !efficient.has(cpu) && Number(about(cpu, 'cpu_capacity')) >= bestCapacity * 0.6);

  const cores = (fast.length > 0 ? fast : allowed).map((cpu) => about(cpu, 'topology/thread_siblings_list') || cpu);
  const quotas = controlGroupFolders('cpu', read).map((folder) => quotaInCores(folder, read));
  return Math.min(new Set(cores).size, ...quotas);
}

function quotaInCores(folder: string, read: ReadSystemFile): number {
  const text =
    read(`${folder}/cpu.max`) || `${read(`${folder}/cpu.cfs_quota_us`)} ${read(`${folder}/cpu.cfs_period_us`)}`;
  const [quota = 0, period = 0] = text.trim().split(/\s+/).map(Number);
  return quota > 0 && period > 0 ? Math.max(1, Math.floor(quota / period)) : Infinity;
}
