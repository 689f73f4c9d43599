/** Clients and proxies drop a silent connection, and a long prompt or a restart can be silent for minutes. */
const KEEP_ALIVE_MS = 15_000;

export interface EventStream {
  body: ReadableStream<Uint8Array>;
  send(data: string): void;
  close(): void;
}

/** Server-sent events. What is sent after the client has left is dropped. */
export function createEventStream(): EventStream {
  let controller: ReadableStreamDefaultController<Uint8Array> | undefined;
  const write = (text: string): void => controller?.enqueue(Buffer.from(text));
  const keepAlive = setInterval(() => write(': keep-alive\n\n'), KEEP_ALIVE_MS);
  return {
    body: new ReadableStream({
      start: (given) => void (controller = given),
      cancel: () => (controller = undefined),
    }),
    send: (data) => write(`data: ${data}\n\n`),
    close() {
      clearInterval(keepAlive);
      controller?.close();
    },
  };
}
