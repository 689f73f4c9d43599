import { implement, type Router } from '@orpc/server';
import { nvidiaContract } from '../../contract/nvidia.ts';
import { follow } from '../../contract/observable.ts';
import type { Services } from '../../services.ts';

const NO_PACK = { get: () => null, subscribe: () => () => {} };

export function nvidiaRoutes({ nvidiaPack }: Services): Router<typeof nvidiaContract, object> {
  const route = implement(nvidiaContract);
  return {
    watch: route.watch.handler(({ signal }) => (nvidiaPack ? follow(nvidiaPack, signal) : follow(NO_PACK, signal))),
    findCard: route.findCard.handler(({ input }) => nvidiaPack?.findCard(input.onlyToOffer)),
    download: route.download.handler(() => nvidiaPack?.download() ?? false),
    dismiss: route.dismiss.handler(() => nvidiaPack?.dismiss()),
    remove: route.remove.handler(() => nvidiaPack?.remove()),
  };
}
