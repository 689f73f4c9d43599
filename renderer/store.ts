import { useSyncExternalStore } from 'react';
import { createChanges } from '../electron/contract/observable.ts';

export interface Store<T> {
  get(): T;
  set(value: T): void;
  subscribe(listener: () => void): () => void;
}

/** A value that code outside React can change and components can follow with `useStore`. */
export function createStore<T>(initial: T): Store<T> {
  const changes = createChanges();
  let value = initial;
  return {
    get: () => value,
    set(next) {
      value = next;
      changes.notify();
    },
    subscribe: changes.subscribe,
  };
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}
