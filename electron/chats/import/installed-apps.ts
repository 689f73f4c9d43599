import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { janDataFolder, lmStudioHome } from '../../models/library/app-folders.ts';

/** The apps that keep their chats as files, and have done so on this computer. */
export async function findInstalledApps(env: NodeJS.ProcessEnv): Promise<{ app: string; path: string }[]> {
  const places = [
    { app: 'LM Studio', path: join(await lmStudioHome(env), 'conversations') },
    { app: 'Jan', path: join(await janDataFolder(env), 'threads') },
  ];
  return places.filter(({ path }) => existsSync(path));
}
