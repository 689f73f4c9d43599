import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { addressInEnvironment } from './address.ts';

/** Connections that go through the environment's proxies, and fail once silent for `stallMs`. */
export function createDispatcher(env: NodeJS.ProcessEnv, stallMs: number): Dispatcher {
  const proxy = (name: string): string => {
    const value = (env[name.toLowerCase()] || env[name])?.trim();
    return value ? addressInEnvironment(name, value, 'http') : '';
  };
  return new EnvHttpProxyAgent({
    httpProxy: proxy('HTTP_PROXY'),
    httpsProxy: proxy('HTTPS_PROXY'),
    noProxy: env.no_proxy || env.NO_PROXY || '',
    // Many proxies tunnel only to port 443, so plain HTTP is forwarded, as curl does.
    proxyTunnel: false,
    headersTimeout: stallMs,
    bodyTimeout: stallMs,
  });
}
