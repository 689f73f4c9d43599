import { execFile } from 'node:child_process';
import { freemem, totalmem } from 'node:os';
import { promisify } from 'node:util';
import { controlGroupFolders, readSystemFile, type ReadSystemFile, tableValue } from './system-files.ts';

export interface SystemMemory {
  totalBytes: number;
  /** Free, or holding files that the system can drop. A mapped model doesn't lower it. */
  availableBytes: number;
  /** Room to page out to. Infinite where the system grows its swap by itself. */
  swapFreeBytes: number;
}

export async function readSystemMemory(): Promise<SystemMemory> {
  if (process.platform === 'linux') return linuxMemory(readSystemFile);
  const availableBytes =
    process.platform === 'darwin'
      ? macAvailableBytes((await promisify(execFile)('/usr/bin/vm_stat')).stdout)
      : freemem();
  return { totalBytes: totalmem(), availableBytes, swapFreeBytes: Infinity };
}

export function linuxMemory(read: ReadSystemFile): SystemMemory {
  const table = read('/proc/meminfo');
  const machine: SystemMemory = {
    totalBytes: tableValue(table, 'MemTotal') ?? 0,
    availableBytes: tableValue(table, 'MemAvailable') ?? 0,
    swapFreeBytes: tableValue(table, 'SwapFree') ?? 0,
  };
  return controlGroupFolders('memory', read).reduce((memory, folder) => withinGroup(memory, folder, read), machine);
}

function withinGroup(memory: SystemMemory, folder: string, read: ReadSystemFile): SystemMemory {
  const limitBytes = Number.parseInt(read(`${folder}/memory.max`) || read(`${folder}/memory.limit_in_bytes`));
  if (Number.isNaN(limitBytes) || limitBytes > Number.MAX_SAFE_INTEGER) return memory;

  const usedBytes = Number(read(`${folder}/memory.current`) || read(`${folder}/memory.usage_in_bytes`));
  const table = read(`${folder}/memory.stat`);
  const stat = (name: string): number => tableValue(table, `total_${name}`) ?? tableValue(table, name) ?? 0;
  const heldBytes = usedBytes - stat('active_file') - stat('inactive_file');
  return {
    totalBytes: Math.min(memory.totalBytes, limitBytes),
    availableBytes: Math.max(0, Math.min(memory.availableBytes, limitBytes - heldBytes)),
    swapFreeBytes: 0,
  };
}

/** From `vm_stat`. Node counts only free pages there, and macOS keeps almost none. */
export function macAvailableBytes(vmStat: string): number {
  const pageBytes = Number(/page size of (\d+)/.exec(vmStat)?.[1]);
  const pages = ['Pages free', 'Pages purgeable', 'File-backed pages'].map((name) => tableValue(vmStat, name) ?? 0);
  return pageBytes * pages.reduce((sum, count) => sum + count);
}
