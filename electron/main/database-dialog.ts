import { dialog } from 'electron';
import { DatabaseUnusable, restoreBackup } from '../store/database.ts';

/** Runs `open`, and offers the backup for a database that is newer or damaged. Null where the user quits instead. */
export async function withUsableDatabase<T>(home: string, open: () => T): Promise<T | null> {
  try {
    return open();
  } catch (error) {
    if (!(error instanceof DatabaseUnusable)) throw error;
    if (!(await offerBackup(error))) return null;
    restoreBackup(home, error.backupPath);
    return withUsableDatabase(home, open);
  }
}

async function offerBackup({ message, backupPath }: DatabaseUnusable): Promise<boolean> {
  const { response } = await dialog.showMessageBox({
    type: 'warning',
    title: 'Headroom',
    message: "Headroom can't open your chats",
    detail: `${message}\n\nIf you go on, the file is kept in the same folder under another name.`,
    buttons: [backupPath ? 'Restore the backup' : 'Start with an empty history', 'Quit'],
    defaultId: 1,
    cancelId: 1,
  });
  return response === 0;
}
