import { readFileSync } from 'node:fs';
import { posix } from 'node:path';

/** Reads a file under /proc or /sys; one that this system lacks is empty. */
export type ReadSystemFile = (path: string) => string;

export const readSystemFile: ReadSystemFile = (path) => {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
};

/** The number after `name` in a table such as /proc/meminfo or memory.stat, in bytes where it says kB. */
export function tableValue(table: string, name: string): number | undefined {
  const match = new RegExp(`^${name}:?\\s+(\\d+)( kB)?`, 'm').exec(table);
  return match ? Number(match[1]) * (match[2] ? 1024 : 1) : undefined;
}

/** This process's control group and all above it, in both versions of the hierarchy. Each may set a limit. */
export function controlGroupFolders(controller: 'memory' | 'cpu', read: ReadSystemFile): string[] {
  return read('/proc/self/cgroup')
    .split('\n')
    .flatMap((line) => {
      const [, controllers, path] = /^\d+:([^:]*):(.*)$/.exec(line) ?? [];
      if (path === undefined || (controllers && !controllers.split(',').includes(controller))) return [];
      const root = controllers ? `/sys/fs/cgroup/${controller}` : '/sys/fs/cgroup';
      const names = path.split('/').filter(Boolean);
      return Array.from({ length: names.length + 1 }, (_, depth) => posix.join(root, ...names.slice(0, depth)));
    });
}
