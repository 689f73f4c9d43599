import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  Keyboard,
  Menu as AriaMenu,
  MenuItem as AriaMenuItem,
  MenuTrigger,
  Popover,
  type PopoverProps,
  Separator,
} from 'react-aria-components';
import { classes } from './classes.ts';

interface MenuProps {
  /** A `Button` or `IconButton`, which also names the menu. */
  trigger: ReactNode;
  placement?: PopoverProps['placement'];
  children: ReactNode;
}

export function Menu({ trigger, placement = 'bottom start', children }: MenuProps) {
  return (
    <MenuTrigger>
      {trigger}
      <Popover placement={placement} offset={4} className="floating flex max-w-sm min-w-44 flex-col">
        <AriaMenu className="overflow-y-auto p-1 outline-none">{children}</AriaMenu>
      </Popover>
    </MenuTrigger>
  );
}

interface ItemProps {
  icon?: LucideIcon;
  shortcut?: string;
  danger?: boolean;
  isDisabled?: boolean;
  onAction: () => void;
  children: string;
}

export function MenuItem({ icon: Icon, shortcut, danger, children, ...rest }: ItemProps) {
  return (
    <AriaMenuItem {...rest} textValue={children} className={classes('option', danger && 'text-danger')}>
      {Icon && <Icon aria-hidden className={classes('size-4', !danger && 'text-muted')} />}
      <span className="flex-1 truncate">{children}</span>
      {shortcut && <Keyboard className="pl-4 font-sans text-xs text-muted">{shortcut}</Keyboard>}
    </AriaMenuItem>
  );
}

export function MenuSeparator() {
  return <Separator className="my-1 border-t" />;
}
