import { resolve } from 'node:path';
import envPaths from 'env-paths';

export function dataFolder(env: NodeJS.ProcessEnv): string {
  return env.HEADROOM_HOME ? resolve(env.HEADROOM_HOME) : envPaths('headroom', { suffix: '' }).data;
}
