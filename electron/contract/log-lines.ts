// oxlint-disable-next-line no-control-regex -- colour codes start with the escape character
const COLOUR_CODE = /\u001b\[[0-9;]*[A-Za-z]/g;

/** A log's lines, without colour codes or blank ones. A diagnosis quotes its evidence in this form. */
export function logLines(log: string): string[] {
  return log
    .replace(COLOUR_CODE, '')
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== '');
}
