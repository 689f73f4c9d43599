import { Boxes, type LucideIcon, PanelLeft, Settings, SquarePen } from 'lucide-react';
import { COMMANDS, type CommandId } from '../../electron/contract/commands.ts';
import { runCommand } from '../commands.ts';
import { ChatSidebar } from '../history/ChatSidebar.tsx';
import { DownloadsIndicator } from '../models/DownloadsIndicator.tsx';
import { openChat, useNavigation } from '../navigation.ts';
import { shortcutOf } from '../shortcuts.ts';
import { IconButton } from '../ui/Button.tsx';
import { Logo } from '../ui/Logo.tsx';
import { Boundary } from './Boundary.tsx';

/** Beside the screen, or over it in a narrow window. */
export function Sidebar() {
  const { screen, chatId } = useNavigation();
  return (
    <nav
      aria-label="Sidebar"
      className="z-30 flex w-65 shrink-0 flex-col border-r bg-surface max-md:fixed max-md:inset-y-0 max-md:shadow-float"
    >
      <div className="flex h-12 shrink-0 items-center gap-1 pr-2 pl-4">
        <Logo className="-ml-1 size-6" />
        <span className="flex-1 font-medium">Headroom</span>
        <SidebarToggle label="Hide the sidebar" />
      </div>
      <div className="px-2 pb-1">
        <CommandRow id="new-chat" icon={SquarePen} />
      </div>
      <div className="flex min-h-0 flex-1 flex-col">
        <Boundary>
          <ChatSidebar chatId={screen === 'chat' ? chatId : null} onOpen={openChat} />
        </Boundary>
      </div>
      <div className="flex flex-col gap-0.5 border-t p-2">
        <DownloadsIndicator />
        <CommandRow id="models" icon={Boxes} isCurrent={screen === 'models'} />
        <CommandRow id="settings" icon={Settings} isCurrent={screen === 'settings'} />
      </div>
    </nav>
  );
}

export function SidebarToggle({ label }: { label: string }) {
  const shortcut = shortcutOf('toggle-sidebar');
  return <IconButton icon={PanelLeft} label={label} shortcut={shortcut} onPress={() => runCommand('toggle-sidebar')} />;
}

function CommandRow({ id, icon: Icon, isCurrent }: { id: CommandId; icon: LucideIcon; isCurrent?: boolean }) {
  return (
    <button
      type="button"
      aria-current={isCurrent ? 'page' : undefined}
      onClick={() => runCommand(id)}
      className="group flex h-8 w-full items-center gap-2 rounded-lg px-2 hover:bg-hover aria-[current]:bg-selected"
    >
      <Icon aria-hidden className="size-4 text-muted" />
      {COMMANDS[id].label}
      <span
        aria-hidden
        className="invisible ml-auto text-xs text-muted group-hover:visible group-focus-visible:visible"
      >
        {shortcutOf(id)}
      </span>
    </button>
  );
}
