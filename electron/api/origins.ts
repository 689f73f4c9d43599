/** The `Origin` that a browser sends for a typed address, or null if it is none. Extensions have schemes of their own. */
export function toOrigin(typed: string): string | null {
  const url = URL.parse(typed.trim());
  return url?.host && !url.host.includes('*') ? `${url.protocol}//${url.host}` : null;
}
