import { COSTS_VERSION, costsFromHeader } from '../../planner/costs.ts';
import { downloadFailed } from '../hub/failures.ts';
import type { Http } from '../hub/http.ts';
import { readRemoteHeader } from '../hub/remote-header.ts';
import { locate } from '../hub/remote-model.ts';
import type { CatalogueEntry } from './catalogue.ts';

/** The entry as the hub has it at `revision`, with the costs from its header. */
export async function refreshEntry(http: Http, entry: CatalogueEntry, revision: string): Promise<CatalogueEntry> {
  const model = await locate(http, { kind: 'hub-file', repo: entry.repo, revision, path: entry.file });
  const [{ url = '', bytes, sha256 } = {}, ...otherParts] = model.files;
  const commit = /\/resolve\/([0-9a-f]{40})\//.exec(url)?.[1];
  if (!bytes || !sha256 || !commit) throw downloadFailed('The hub gave no size, hash or commit.');
  if (otherParts.length > 0) throw downloadFailed('A catalogue model must be one file.');

  const costs = { version: COSTS_VERSION, ...costsFromHeader(await readRemoteHeader(http, model)) };
  return { ...entry, revision: commit, bytes, sha256, checkedAgainstHub: true, pinnedFrom: undefined, costs };
}
