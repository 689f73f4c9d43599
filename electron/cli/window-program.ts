import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The window's program, without `.exe`. `headroom` itself is the command line. */
export const WINDOW_PROGRAM = process.platform === 'darwin' ? 'Headroom' : 'headroom-app';

/** Chromium refuses to start its sandbox as root. Everyone else keeps it. */
export const SANDBOX_ARGS = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

const SETUID = 0o4000;

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** The window that was installed with this command, else one where an installer puts it. */
export function findWindowProgram(runtimeRoot: string): string | null {
  const folder = join(runtimeRoot, '..', '..');
  const places: Partial<Record<NodeJS.Platform, string[]>> = {
    linux: [folder, '/usr/lib/headroom'],
    darwin: [join(folder, 'MacOS'), '/Applications/Headroom.app/Contents/MacOS'],
    win32: [folder, join(process.env.LOCALAPPDATA ?? folder, 'Programs', 'headroom')],
  };
  const name = process.platform === 'win32' ? `${WINDOW_PROGRAM}.exe` : WINDOW_PROGRAM;
  return places[process.platform]?.map((place) => join(place, name)).find((path) => existsSync(path)) ?? null;
}

/** Chromium's sandbox needs user namespaces, which Ubuntu 24.04 restricts, or else a helper that runs as root. */
export function sandboxCure(program: string): string | null {
  if (process.platform !== 'linux' || SANDBOX_ARGS.length > 0) return null;
  const helper = join(dirname(program), 'chrome-sandbox');
  const stats = statSync(helper, { throwIfNoEntry: false });
  const cure = helperCure(helper, stats?.uid === 0 && (stats.mode & SETUID) !== 0);
  return cure && spawnSync('unshare', ['--user', '--map-root-user', 'true']).status !== 0 ? cure : null;
}

/** What it takes for Chromium's helper to work, or null if it does. */
export function helperCure(helper: string, runsAsRoot: boolean): string | null {
  const fault = "This system doesn't let the window start its sandbox. Install Headroom's .deb, or";
  // Chromium splits the helper's path at each space.
  if (helper.includes(' ')) return `${fault} move Headroom to a folder with no space in its path and try again.`;
  if (runsAsRoot) return null;
  const quoted = `'${helper.replaceAll("'", `'\\''`)}'`;
  return `${fault} allow it once with:\n\n  sudo chown root:root ${quoted} && sudo chmod 4755 ${quoted}\n`;
}
