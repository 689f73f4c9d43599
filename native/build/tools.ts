import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import type { EngineSource } from '../cache.ts';

type Env = EngineSource['env'];

export interface Tools {
  git: string;
  /** A C++ compiler, or on Windows CMake, which finds one. */
  builder: string;
}

const ADVICE: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'Install a C++ compiler and git with "xcode-select --install"',
  win32: 'Install Git, CMake and Visual Studio Build Tools with its C++ compiler',
};
export const INSTALL_ADVICE =
  ADVICE[process.platform] ?? 'Install a C++ compiler and git (on Debian or Ubuntu: "sudo apt install g++ git")';

/** The programs that the build needs, or the name of one that is missing. */
export function findTools(env: Env): Tools | { missing: string } {
  const isWindows = process.platform === 'win32';
  const builder = findProgram(isWindows ? ['cmake'] : env.CXX ? [env.CXX] : ['c++', 'g++', 'clang++'], env);
  if (!builder) return { missing: isWindows ? 'CMake' : 'C++ compiler' };
  const git = findProgram(['git'], env);
  return git ? { git, builder } : { missing: 'git' };
}

/** Changes when a tool does. It also changes each day, since a build can fail for a passing reason, such as a full disk. */
export function fingerprintTools({ git, builder }: Tools): string {
  // macOS always has both programs, as stand-ins that offer to install the real ones.
  const paths = [git, builder, '/Library/Developer/CommandLineTools'].filter((path) => existsSync(path));
  return JSON.stringify([new Date().toDateString(), ...paths.map((path) => [path, statSync(path).mtimeMs])]);
}

function findProgram(names: string[], env: Env): string | undefined {
  const folders = (env.PATH ?? env.Path ?? '').split(delimiter).filter(Boolean);
  const suffix = process.platform === 'win32' ? '.exe' : '';
  return names
    .flatMap((name) => (isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name + suffix))))
    .find((path) => existsSync(path));
}

/** Runs a tool and returns its output, which a failure carries in its message. */
export async function run(program: string, args: string[], cwd: string, env: Env): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26, windowsHide: true })).stdout;
  } catch (error) {
    // MSBuild writes its errors to standard output.
    const failure = error as Error & { stdout?: string };
    failure.message += failure.stdout ?? '';
    throw failure;
  }
}
