import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { protocol } from 'electron';

const SCHEME = 'headroom';
export const PAGE_URL = `${SCHEME}://app/index.html`;

const CONTENT_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // Typeset mathematics and the controls' library set styles inline. Model text never becomes markup.
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

/** Must be called before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

/** Serves the window's files under an origin of their own, from which no other file can be read. */
export function servePage(folder: string): void {
  protocol.handle(SCHEME, async ({ url }) => {
    // Parsing resolves every "..", and the path is never decoded, so it stays inside the folder.
    const { pathname } = new URL(url);
    const type = CONTENT_TYPES[extname(pathname)];
    const body = type && (await readFile(join(folder, pathname)).catch(() => null));
    if (!body) return new Response(null, { status: 404 });
    const headers = {
      'Content-Type': type,
      'Content-Security-Policy': CONTENT_POLICY,
      'X-DNS-Prefetch-Control': 'off',
    };
    return new Response(body, { headers });
  });
}
