/** A value that changes. Subscribing returns the clean-up. */
export interface Observable<T> {
  get(): T;
  subscribe(listener: () => void): () => void;
}

export interface Changes {
  subscribe(listener: () => void): () => void;
  notify(): void;
}

export function createChanges(): Changes {
  const listeners = new Set<() => void>();
  return {
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    notify() {
      for (const listener of listeners) listener();
    },
  };
}

/** Yields the value now and after each change. A slow reader gets only the newest. */
export async function* follow<T>(source: Observable<T>, signal?: AbortSignal): AsyncGenerator<T> {
  let changed = Promise.withResolvers<void>();
  const wake = (): void => changed.resolve();
  const unsubscribe = source.subscribe(wake);
  signal?.addEventListener('abort', wake);
  try {
    while (!signal?.aborted) {
      changed = Promise.withResolvers();
      yield source.get();
      await changed.promise;
    }
  } finally {
    unsubscribe();
    signal?.removeEventListener('abort', wake);
  }
}
