/** Whether more text could complete `marker`. */
export function endsWithStartOf(text: string, marker: string): boolean {
  for (let at = Math.max(0, text.length - marker.length); at < text.length; at++) {
    if (text[at] === marker[0] && marker.startsWith(text.slice(at))) return true;
  }
  return false;
}

/** The marker that comes first in the text from `from` on. */
export function findFirst(text: string, markers: string[], from = 0): { marker: string; at: number } | undefined {
  const found = markers.map((marker) => ({ marker, at: text.indexOf(marker, from) }));
  return found.filter(({ at }) => at >= 0).sort((a, b) => a.at - b.at)[0];
}

/** Drops the line breaks that follow a marker, and the space that some tokenizers put first. */
export const withoutLead = (text: string, dropsSpace: boolean): string =>
  text.replace(dropsSpace ? /^\n* ?\n*/ : /^\n+/, '');
