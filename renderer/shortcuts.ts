import { COMMANDS, type CommandId } from '../electron/contract/commands.ts';

const IS_MAC = navigator.userAgent.includes('Macintosh');

/** A command's keys as this system writes them: "Ctrl+N" or "⌘N". */
export function shortcutOf(id: CommandId): string | undefined {
  const { accelerator } = COMMANDS[id];
  if (!IS_MAC) return accelerator?.replace('CmdOrCtrl', 'Ctrl');
  return accelerator?.replace('CmdOrCtrl+Shift+', '⇧⌘').replace('CmdOrCtrl+', '⌘');
}

export function commandForKey(event: KeyboardEvent): CommandId | undefined {
  if (event.altKey || !(IS_MAC ? event.metaKey : event.ctrlKey)) return undefined;
  const pressed = `CmdOrCtrl+${event.shiftKey ? 'Shift+' : ''}${event.key.toUpperCase()}`;
  return (Object.keys(COMMANDS) as CommandId[]).find((id) => COMMANDS[id].accelerator === pressed);
}
