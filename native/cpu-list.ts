/** Expands the kernel's "0-3,8" form. */
export function cpuList(text: string): number[] {
  return [...text.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, offset) => Number(first) + offset),
  );
}

/** The processors that a process may run on, from the text of its `/proc/PID/status`. */
export const allowedCpus = (status: string): number[] =>
  cpuList(/^Cpus_allowed_list:\s*(\S+)/m.exec(status)?.[1] ?? '');
