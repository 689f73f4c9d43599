// Plain JavaScript, because the user's Node 20 reads it on the way to this one.
import { createRequire } from 'node:module';

export const NODE_PROGRAM = process.platform === 'win32' ? 'node.exe' : 'node';

/**
 * The Node 24 that npm installed with Headroom. These are the packages behind npm's `node`, named directly
 * because that one fetches them in an install script, which npm 12 doesn't run.
 */
export function ownNode() {
  const { platform, arch } = process;
  const system = platform === 'win32' ? 'win' : platform === 'darwin' && arch === 'arm64' ? 'bin-darwin' : platform;
  const name = `node-${system}-${arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/${NODE_PROGRAM}`);
  } catch {
    throw new Error(
      `Headroom's own Node (${name}) is not installed. It is an optional package, there for Linux, macOS and x64 Windows.`,
    );
  }
}
