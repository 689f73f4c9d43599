import { MAX_ATTACHMENT_BYTES } from '../../electron/contract/chat-limits.ts';
import { formatBytes } from '../../electron/contract/units.ts';
import { focusComposer } from '../focus.ts';
import { navigation, openScreen } from '../navigation.ts';
import { rpc } from '../rpc.ts';
import { createStore } from '../store.ts';
import { toastError } from '../ui/toast.tsx';

/** Files that are being read, and so are not yet among their chat's attachments. */
export const filesBeingRead = createStore<{ chatId: string; file: File }[]>([]);

/** Adds files to the next question of the open chat. */
export async function attachFiles(files: File[]): Promise<void> {
  const { chatId } = navigation.get();
  if (!chatId || files.length === 0) return;
  openScreen('chat');
  focusComposer();
  filesBeingRead.set([...filesBeingRead.get(), ...files.map((file) => ({ chatId, file }))]);
  for (const file of files) {
    await attach(chatId, file).catch(toastError);
    filesBeingRead.set(filesBeingRead.get().filter((entry) => entry.file !== file));
  }
}

async function attach(chatId: string, file: File): Promise<void> {
  // Checked here too, so that a huge file is not copied to the main process only to be refused.
  if (file.size > MAX_ATTACHMENT_BYTES) {
    const limit = formatBytes(MAX_ATTACHMENT_BYTES);
    throw new Error(`${file.name} is ${formatBytes(file.size)}. Headroom can attach files of up to ${limit}.`);
  }
  await rpc.chats.attach({ chatId, file });
}

export function chooseAttachments(): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', multiple: true });
  input.addEventListener('change', () => void attachFiles([...(input.files ?? [])]));
  input.click();
}
