import { CircleAlert, X } from 'lucide-react';
import {
  Text,
  UNSTABLE_Toast as Toast,
  UNSTABLE_ToastContent as ToastContent,
  UNSTABLE_ToastQueue as ToastQueue,
  UNSTABLE_ToastRegion as ToastRegion,
} from 'react-aria-components';
import { toFailure } from '../../electron/contract/errors.ts';
import { Button, IconButton } from './Button.tsx';

const VISIBLE_MS = 8000;

interface ToastOptions {
  /** A failure stays until it is dismissed. */
  tone?: 'danger';
  action?: { label: string; run: () => void };
}

const queue = new ToastQueue<ToastOptions & { message: string }>({ maxVisibleToasts: 3 });

export function toast(message: string, options: ToastOptions = {}): void {
  queue.add({ message, ...options }, { timeout: options.tone === 'danger' ? undefined : VISIBLE_MS });
}

export function toastError(error: unknown): void {
  toast(toFailure(error).message, { tone: 'danger' });
}

/** Clears earlier failures when the user tries again. */
export function dismissFailures(): void {
  const failures = queue.visibleToasts.filter(({ content }) => content.tone === 'danger');
  for (const { key } of failures) queue.close(key);
}

export function Toasts() {
  return (
    <ToastRegion queue={queue} className="fixed top-14 right-4 z-50 flex w-88 flex-col gap-2 outline-none">
      {({ toast: item }) => {
        const { message, tone, action } = item.content;
        const act = (): void => {
          queue.close(item.key);
          action?.run();
        };
        return (
          <Toast toast={item} className="floating flex items-start gap-2 py-2 pr-2 pl-3.5">
            {tone === 'danger' && <CircleAlert aria-hidden className="mt-1.5 size-4 text-danger" />}
            <ToastContent className="min-w-0 flex-1 py-1 wrap-anywhere">
              <Text slot="title">{message}</Text>
            </ToastContent>
            {action && (
              <Button size="sm" onPress={act}>
                {action.label}
              </Button>
            )}
            <IconButton slot="close" size="sm" icon={X} label="Dismiss" />
          </Toast>
        );
      }}
    </ToastRegion>
  );
}
