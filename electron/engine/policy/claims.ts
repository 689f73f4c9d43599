/** A model's wait for others to make room. They first finish the jobs that they had when it was made. */
export interface Claim {
  /** The runners that must go. */
  leaving: number[];
  lastJobId: number;
}

/** The jobs that need a loaded model now. */
export interface Workload {
  running: { id: number; isUrgent: boolean }[];
  waiting: { id: number; isUrgent: boolean }[];
}

const servesWindow = ({ running, waiting }: Workload): boolean => [...running, ...waiting].some((job) => job.isUrgent);

/** A claimed model starts no later job, or it would never be free. While it serves the window it stays anyway. */
export function lastJobToStart(workload: Workload, claims: Claim[]): number {
  return servesWindow(workload) ? Infinity : Math.min(...claims.map(({ lastJobId }) => lastJobId));
}

/** Whether a claimed model goes now. For the window's sake its work is suspended; the window's own never is. */
export function mustGiveWay(workload: Workload, { lastJobId }: Claim, isForWindow: boolean): boolean {
  if (servesWindow(workload)) return false;
  return isForWindow || (workload.running.length === 0 && workload.waiting.every(({ id }) => id > lastJobId));
}
