// Checks each entry of models.json against the hub, and adds the costs from its header.
// Usage: node scripts/refresh-catalogue.ts [--latest] [FILE]
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { format, resolveConfig } from 'prettier';
import { toFailure } from '../electron/contract/errors.ts';
import { readCatalogueFile } from '../electron/models/catalogue/catalogue.ts';
import { refreshEntry } from '../electron/models/catalogue/refresh.ts';
import { Http } from '../electron/models/hub/http.ts';

const { values, positionals } = parseArgs({ options: { latest: { type: 'boolean' } }, allowPositionals: true });
const [path = join(import.meta.dirname, '..', 'models.json')] = positionals;
const http = new Http({ env: process.env, token: async () => process.env.HF_TOKEN || null });

const models = [];
for (const entry of await readCatalogueFile(path)) {
  try {
    const fresh = await refreshEntry(http, entry, values.latest ? 'main' : entry.revision);
    console.log(`${entry.name}: ${fresh.sha256 === entry.sha256 ? 'confirmed' : 'changed'}`);
    models.push(fresh);
  } catch (error) {
    console.error(`${entry.name}: left as it was. ${toFailure(error).message}`);
    process.exitCode = 1;
    models.push(entry);
  }
}
await http.close();
await writeFile(path, await format(JSON.stringify({ models }), { ...(await resolveConfig(path)), parser: 'json' }));
