import isNewer from 'semver/functions/gt.js';
import parseVersion from 'semver/functions/clean.js';
import * as z from 'zod';

const TIMEOUT_MS = 15_000;

/** GitHub's "latest release" answer, which Gitea and Forgejo give too. The link goes to the user's browser. */
const releaseSchema = z.object({ tag_name: z.string(), html_url: z.url({ protocol: /^https?$/ }) });

export type UpdateCheck =
  { kind: 'newer'; version: string; url: string } | { kind: 'current' } | { kind: 'failed'; reason: string };

type Fetch = (url: string, options: RequestInit) => Promise<Response>;

export async function findUpdate(releasePage: string, runningVersion: string, fetch: Fetch): Promise<UpdateCheck> {
  const response = await fetch(releasePage, {
    headers: { accept: 'application/json' },
    cache: 'no-store',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);
  if (!response) return { kind: 'failed', reason: 'The release page did not answer. Check your connection.' };
  if (!response.ok) return { kind: 'failed', reason: `The release page answered with error ${response.status}.` };

  const release = releaseSchema.safeParse(await response.json().catch(() => null)).data;
  const version = release && parseVersion(release.tag_name);
  if (!version) return { kind: 'failed', reason: 'The release page names no version.' };
  return isNewer(version, runningVersion) ? { kind: 'newer', version, url: release.html_url } : { kind: 'current' };
}
