import { describe, expect, it } from 'vitest';
import { GIB, MIB } from '../../contract/units.ts';
import { coresWithSiblings, linuxCores } from './cores.ts';
import { linuxMemory, macAvailableBytes } from './memory.ts';

const system = (files) => (path) => String(files[path] ?? '');

describe('available memory', () => {
  const machine = {
    '/proc/meminfo': 'MemTotal: 16777216 kB\nMemFree: 102400 kB\nMemAvailable: 10485760 kB\nSwapFree: 1048576 kB\n',
  };

  it('counts the cache that Linux can reclaim', () => {
    expect(linuxMemory(system(machine))).toEqual({
      totalBytes: 16 * GIB,
      availableBytes: 10 * GIB,
      swapFreeBytes: GIB,
    });
  });

  it('keeps within the limit of a group above its own, whose cached files are free to take', () => {
    const memory = linuxMemory(
      system({
        ...machine,
        '/proc/self/cgroup': '0::/box/app\n',
        '/sys/fs/cgroup/box/app/memory.max': 'max\n',
        '/sys/fs/cgroup/box/memory.max': 4 * GIB,
        '/sys/fs/cgroup/box/memory.current': 3.5 * GIB,
        '/sys/fs/cgroup/box/memory.stat': `anon ${GIB}\ninactive_file ${2 * GIB}\nactive_file ${512 * MIB}\n`,
      }),
    );
    expect(memory).toMatchObject({ totalBytes: 4 * GIB, availableBytes: 3 * GIB });
  });

  it('reads the older hierarchy, where no limit is a huge number', () => {
    const files = { ...machine, '/proc/self/cgroup': '5:cpu,cpuacct:/\n4:memory:/docker/abc\n' };
    const limited = (limit) =>
      linuxMemory(
        system({
          ...files,
          '/sys/fs/cgroup/memory/memory.limit_in_bytes': limit,
          '/sys/fs/cgroup/memory/memory.usage_in_bytes': GIB,
          '/sys/fs/cgroup/memory/memory.stat': `inactive_file 0\ntotal_inactive_file ${512 * MIB}\n`,
        }),
      );
    expect(limited(2 * GIB).availableBytes).toBe(1.5 * GIB);
    expect(limited('9223372036854771712')).toEqual(linuxMemory(system(machine)));
  });

  it('counts cached files and purgeable pages on macOS', () => {
    const vmStat = [
      'Mach Virtual Memory Statistics: (page size of 16384 bytes)',
      'Pages free:                                4096.',
      'Pages active:                            200000.',
      'Pages purgeable:                           8192.',
      'File-backed pages:                       118784.',
      'Anonymous pages:                         250000.',
    ].join('\n');
    expect(macAvailableBytes(vmStat)).toBe(2 * GIB);
  });
});

describe('usable cores', () => {
  const computer = (allowed, siblings, more = {}) =>
    system({
      '/proc/self/status': `Name:\tnode\nCpus_allowed_list:\t${allowed}\n`,
      ...Object.fromEntries(
        siblings.map((list, cpu) => [`/sys/devices/system/cpu/cpu${cpu}/topology/thread_siblings_list`, list]),
      ),
      ...more,
    });
  const fourCoresTwice = ['0,4', '1,5', '2,6', '3,7', '0,4', '1,5', '2,6', '3,7'];

  it('counts a core with two threads once', () => {
    expect(linuxCores(computer('0-7', fourCoresTwice))).toBe(4);
  });

  it('keeps to the cores that the process may run on', () => {
    expect(linuxCores(computer('0-1,4', fourCoresTwice))).toBe(2);
  });

  it('keeps within a container’s quota', () => {
    const quota = { '/proc/self/cgroup': '0::/\n', '/sys/fs/cgroup/cpu.max': '250000 100000\n' };
    expect(linuxCores(computer('0-7', fourCoresTwice, quota))).toBe(2);
  });

  it('leaves out efficiency cores, unless there are no others', () => {
    const siblings = ['0-1', '0-1', '2-3', '2-3', '4', '5', '6', '7'];
    const hybrid = { '/sys/devices/cpu_atom/cpus': '4-7\n' };
    expect(linuxCores(computer('0-7', siblings, hybrid))).toBe(2);
    expect(linuxCores(computer('4-7', siblings, hybrid))).toBe(4);
  });

  it('tells the performance cores from the counts that Windows gives', () => {
    expect([coresWithSiblings(14, 20), coresWithSiblings(8, 16), coresWithSiblings(4, 4)]).toEqual([6, 8, 4]);
  });
});
