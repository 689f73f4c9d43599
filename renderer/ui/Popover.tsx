import type { ReactNode } from 'react';
import { Dialog, DialogTrigger, Popover as AriaPopover, type PopoverProps } from 'react-aria-components';
import { classes } from './classes.ts';

interface Props {
  /** A `Button` or `IconButton`. */
  trigger: ReactNode;
  label: string;
  placement?: PopoverProps['placement'];
  /** Width and padding. */
  className?: string;
  isOpen?: boolean;
  onOpenChange?: (isOpen: boolean) => void;
  children: ReactNode | ((controls: { close: () => void }) => ReactNode);
}

export function Popover({
  trigger,
  label,
  placement = 'bottom start',
  className = 'w-96 p-4',
  children,
  ...rest
}: Props) {
  return (
    <DialogTrigger {...rest}>
      {trigger}
      <AriaPopover placement={placement} offset={6} className="floating max-w-[calc(100vw-1.5rem)] overflow-y-auto">
        <Dialog aria-label={label} className={classes('max-w-full outline-none', className)}>
          {children}
        </Dialog>
      </AriaPopover>
    </DialogTrigger>
  );
}
