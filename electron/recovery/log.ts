import { logLines } from '../contract/log-lines.ts';
import { FRESH_START, HARMLESS, REASON_FOLLOWS } from './signs.ts';

/** Messages are far shorter. The limit keeps a dumped template or shader from slowing the patterns. */
const MAX_SEARCHED_CHARACTERS = 1000;

export function matches(patterns: RegExp[], line: string): boolean {
  const start = line.slice(0, MAX_SEARCHED_CHARACTERS);
  return patterns.some((pattern) => pattern.test(start));
}

export function linesWorthReading(log: string): string[] {
  const lines = logLines(log);
  const start = lines.findLastIndex((line) => FRESH_START.test(line)) + 1;
  const isReason = (index: number): boolean => matches([REASON_FOLLOWS], lines[index - 1] ?? '');
  return lines.filter((line, index) => index >= start && !matches(HARMLESS, line) && !isReason(index));
}
