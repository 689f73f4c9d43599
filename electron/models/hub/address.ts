import { HeadroomError } from '../../contract/errors.ts';

export interface HubPlace {
  repo: string;
  revision: string;
}

export type Address =
  ({ kind: 'repository' } & HubPlace) | ({ kind: 'hub-file'; path: string } & HubPlace) | { kind: 'url'; url: string };

const PUBLIC_HUB = /^(https?:\/\/)?(www\.)?(huggingface|hf)\.co\//i;
export const REPO = /^\w[\w.-]*\/\w[\w.-]*$/;

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new HeadroomError('invalid-input', 'That link has a stray % in it. Copy it again.');
  }
}

function onHub(repo: string, revision: string, path: string): Address | null {
  if (!REPO.test(repo) || path.split('/').includes('..')) return null;
  return path ? { kind: 'hub-file', repo, revision, path } : { kind: 'repository', repo, revision };
}

/** `OWNER/REPO`, then optionally `@REVISION` and `/FILE`. */
function parseShortForm(text: string): Address | null {
  const [owner, repoAtRevision = '', ...path] = text.split('/');
  const [repo, revision = 'main'] = repoAtRevision.split('@');
  // Ollama's `:Q4_K_M` picks a file; the repository's list lets the user do that.
  return onHub(`${owner}/${repo?.replace(/:.*/, '')}`, decode(revision), path.join('/'));
}

/** The part of a link to the hub's site that follows its host. */
function parseHubLink(link: string): Address | null {
  const [owner, repo, view = '', revision = 'main', ...path] = link
    .replace(/[?#].*/s, '')
    .split('/')
    .map(decode);
  if (['resolve', 'blob'].includes(view)) return onHub(`${owner}/${repo}`, revision, path.join('/'));
  return view === 'tree' ? onHub(`${owner}/${repo}`, revision, '') : parseShortForm(`${owner}/${repo}`);
}

/** Reads what a user pasted: a link, `hf:OWNER/REPO/FILE` or `OWNER/REPO`. Null where it is none of them. */
export function parseAddress(pasted: string, endpoint: string): Address | null {
  const text = pasted.trim();
  if (PUBLIC_HUB.test(text)) return parseHubLink(text.replace(PUBLIC_HUB, ''));
  if (!/^https?:\/\//i.test(text)) return parseShortForm(text.replace(/^hf:(\/\/)?/i, ''));

  const url = URL.parse(text)?.href;
  if (!url) return null;
  const onEndpoint = url.startsWith(`${endpoint}/`) ? parseHubLink(url.slice(endpoint.length + 1)) : null;
  // A mirror may serve plain files too.
  return onEndpoint?.kind === 'hub-file' || (onEndpoint && !/\.gguf/i.test(url)) ? onEndpoint : { kind: 'url', url };
}

/** The one spelling of a hub file that `parseAddress` reads back. */
export function hubSource({ repo, revision }: HubPlace, path: string): string {
  return `hf:${repo}${revision === 'main' ? '' : `@${encodeURIComponent(revision)}`}/${path}`;
}

export function hubFileUrl(endpoint: string, { repo, revision }: HubPlace, path: string): string {
  return `${endpoint}/${repo}/resolve/${[revision, ...path.split('/')].map(encodeURIComponent).join('/')}`;
}

/** An address from the environment, where the scheme is often left out. */
export function addressInEnvironment(name: string, value: string, scheme: string): string {
  const url = URL.parse(value.includes('://') ? value : `${scheme}://${value}`);
  if (!url) throw new HeadroomError('invalid-input', `${name} is not a web address.`);
  return url.href;
}
