import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Launch } from '../../../scripts/prepare.ts';

/** Long enough for a launch to be over, so that looking at it doesn't slow it. */
const LOOK_AFTER_MS = 1500;

const PAINT_TIME = `new Promise(function look(resolve) {
  const [paint] = performance.getEntriesByName('first-contentful-paint');
  if (paint) resolve(performance.timeOrigin + paint.startTime);
  else setTimeout(look, 100, resolve);
})`;

/** Milliseconds from starting the program to its first contentful paint, which in Headroom holds the message box. */
export async function timeLaunch({ executablePath, args }: Launch, env: NodeJS.ProcessEnv = {}): Promise<number> {
  const startedAtMs = performance.timeOrigin + performance.now();
  const child = spawn(executablePath, [...args, '--remote-debugging-port=0'], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  try {
    const host = await debuggerHost(child.stderr);
    await sleep(LOOK_AFTER_MS);
    return (await evaluate(await pageAddress(host), PAINT_TIME)) - startedAtMs;
  } finally {
    child.kill();
    await once(child, 'exit');
  }
}

async function debuggerHost(log: Readable): Promise<string> {
  for await (const line of createInterface(log)) {
    const host = /DevTools listening on ws:\/\/([^/]+)/.exec(line)?.[1];
    if (host) return host;
  }
  throw new Error('Electron ended before it opened a window.');
}

async function pageAddress(host: string): Promise<string> {
  for (;;) {
    const [page] = await (await fetch(`http://${host}/json`)).json();
    if (page?.url.endsWith('index.html') && !page.title.endsWith('index.html')) return page.webSocketDebuggerUrl;
    await sleep(200);
  }
}

async function evaluate(address: string, expression: string): Promise<number> {
  const socket = new WebSocket(address);
  await once(socket, 'open');
  socket.send(JSON.stringify({ id: 1, method: 'Runtime.evaluate', params: { expression, awaitPromise: true } }));
  const [{ data }] = await once(socket, 'message');
  socket.close();
  return JSON.parse(data).result.result.value;
}
