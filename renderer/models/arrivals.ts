import { rpc } from '../rpc.ts';
import { toast } from '../ui/toast.tsx';
import { chatWith } from './library.ts';

let listening: Promise<void> | undefined;

async function listen(): Promise<void> {
  for await (const model of await rpc.models.arrivals()) {
    toast(`${model.name} is ready.`, { action: { label: 'Chat with it', run: () => void chatWith(model) } });
  }
}

/** From now on, offers each model whose download ends, whichever screen is open by then. */
export function announceArrivals(): void {
  listening ??= listen();
}
