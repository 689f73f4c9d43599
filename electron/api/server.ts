import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { getRequestListener } from '@hono/node-server';
import { HeadroomError } from '../contract/errors.ts';
import { type ApiOptions, createRoutes } from './routes.ts';

export interface ApiServer {
  /** Ends in `/v1`. */
  url: string;
  /** Where other computers reach it, if it listens on every address. */
  networkUrls: string[];
  /** Cuts every connection, which stops its answer. */
  close(): Promise<void>;
}

/** Longer than clients keep a connection, so that none is closed under a request on its way. */
const KEEP_ALIVE_MS = 120_000;

export async function startServer(options: ApiOptions & { port: number }): Promise<ApiServer> {
  const listener = getRequestListener(createRoutes(options).fetch, { overrideGlobalObjects: false });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listener);
  try {
    await once(server.listen(options.port, options.host), 'listening');
  } catch (error) {
    throw explain(error as NodeJS.ErrnoException, options);
  }

  const { address, port } = server.address() as AddressInfo;
  const urlOf = (host: string): string => `http://${isIPv6(host) ? `[${host}]` : host}:${port}/v1`;
  const isEverywhere = address === '0.0.0.0' || address === '::';
  return {
    url: urlOf(isEverywhere ? '127.0.0.1' : address),
    networkUrls: isEverywhere ? networkAddresses().map(urlOf) : [],
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

function networkAddresses(): string[] {
  return Object.values(networkInterfaces())
    .flat()
    .flatMap((each) => (each?.family === 'IPv4' && !each.internal ? [each.address] : []));
}

function explain(
  { code, message }: NodeJS.ErrnoException,
  { host, port }: { host: string; port: number },
): HeadroomError {
  if (code === 'EADDRINUSE')
    return new HeadroomError('busy', `Another program uses port ${port}. Choose another port.`);
  if (code === 'EACCES') return new HeadroomError('invalid-input', `The system reserves port ${port}. Choose another.`);
  return new HeadroomError('invalid-input', `Headroom can’t listen on ${host}: ${message}.`);
}
