/**
 * Asked to go on with an answer, some servers first repeat it. The returned filter holds text back
 * while it could be that repetition, and drops it if it is.
 */
export function withoutEcho(begun: string): (piece: string) => string {
  let held: string | null = '';
  return (piece) => {
    if (held === null) return piece;
    held += piece;
    if (held.length < begun.length && begun.startsWith(held)) return '';
    const fresh = held.startsWith(begun) ? held.slice(begun.length) : held;
    held = null;
    return fresh;
  };
}
