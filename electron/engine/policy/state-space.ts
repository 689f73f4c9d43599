import { GIB } from '../../contract/units.ts';

const DISK_RESERVE_BYTES = 2 * GIB;

/** The user's limit, or less on a full disk: states take at most half of what would be free beyond a reserve. */
export function allowedStateBytes(limitBytes: number, storedBytes: number, freeBytes: number): number {
  return Math.max(Math.min(limitBytes, Math.floor((storedBytes + freeBytes - DISK_RESERVE_BYTES) / 2)), 0);
}

/** The least recently used files, without which the rest fit. */
export function pastLimit<File extends { bytes: number; usedAtMs: number }>(files: File[], limitBytes: number): File[] {
  let totalBytes = 0;
  return files.toSorted((a, b) => b.usedAtMs - a.usedAtMs).filter(({ bytes }) => (totalBytes += bytes) > limitBytes);
}
