import { type ComponentType, useEffect } from 'react';
import { createStore, useStore } from './store.ts';

/**
 * A component whose code is loaded when it is first shown, which keeps it out of the launch.
 * React's own `lazy` would hold it back for 300 ms, to avoid a flicker that files on disk don't cause.
 */
export function deferred<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  const loaded = createStore<ComponentType<Props> | null>(null);
  function preload(): void {
    if (!loaded.get()) void load().then(loaded.set);
  }

  function Deferred(props: Props) {
    const Component = useStore(loaded);
    useEffect(preload, []);
    return Component && <Component {...props} />;
  }
  return Object.assign(Deferred, { preload });
}
