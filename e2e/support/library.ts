import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Hardware } from '../../electron/contract/hardware.ts';
import { createModels, type Models } from '../../electron/models/models.ts';
import { openDatabase } from '../../electron/store/database.ts';
import { tempFolder } from './cli.ts';
import { encodeHeader, type Gguf, type Metadata } from './gguf.ts';
import { sha256Of } from './local-hub.ts';
import { computer, PATCHED_ENGINE } from './planning.ts';

/** Enough of a model to be listed and planned, though not to be loaded. */
export function stubGguf(metadata: Metadata = {}, tensorNames = ['blk.0.attn_q.weight'], values = 8): Gguf {
  const architecture = String(metadata['general.architecture'] ?? 'llama');
  return {
    metadata: { 'general.architecture': architecture, [`${architecture}.block_count`]: 1, ...metadata },
    tensors: tensorNames.map((name) => ({ name, dims: [values], type: 'f32' })),
  };
}

/** A stub's file. Its weights count up, so that a byte out of place shows. */
export function stubBytes(model = stubGguf()): Buffer {
  const values = model.tensors.reduce((sum, { dims }) => sum + dims[0]!, 0);
  const weights = Uint32Array.from({ length: values }, (_, index) => index);
  return Buffer.concat([encodeHeader(model), Buffer.from(weights.buffer)]);
}

/** Writes files by their paths under `root`, with the folders that they need. */
export function writeTree(root: string, files: Record<string, string | Buffer>): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

/** An environment in which the user's own models, token and proxy don't show. */
export function emptyUser(folder = tempFolder()): NodeJS.ProcessEnv & { HOME: string } {
  const settings = /^(HF_|HUGGINGFACE_|XDG_(DATA|CACHE|CONFIG)_HOME|OLLAMA_|LLAMA_CACHE|(LOCAL)?APPDATA|HTTPS?_PROXY)/i;
  const cleared = Object.keys(process.env).filter((name) => settings.test(name));
  return { ...Object.fromEntries(cleared.map((name) => [name, ''])), HOME: folder, USERPROFILE: folder };
}

/** A catalogue of one model, for `HEADROOM_CATALOGUE`. The hub needs it as `acme/tiny/tiny.gguf`. */
export function writeCatalogue(name: string, bytes: Buffer): string {
  const pin = { repo: 'acme/tiny', file: 'tiny.gguf', revision: 'a'.repeat(40), sha256: sha256Of(bytes) };
  const entry = { name, goodFor: 'Saying one thing.', licence: 'mit', bytes: bytes.length, checkedAgainstHub: false };
  const folder = writeTree(tempFolder(), { 'models.json': JSON.stringify({ models: [{ ...entry, ...pin }] }) });
  return join(folder, 'models.json');
}

export interface OpenModels extends Models, AsyncDisposable {
  home: string;
}

/** The models service on a real database, planning for the given computer. */
export function openModels(
  env: NodeJS.ProcessEnv,
  {
    home = tempFolder(),
    hardware = computer(16),
    savedToken,
  }: { home?: string; hardware?: Hardware; savedToken?: string } = {},
): OpenModels {
  const db = openDatabase(home);
  const models = createModels(
    { home, db, env: { ...emptyUser(), ...env }, secrets: { get: () => savedToken ?? null, set() {} } },
    { planningInput: async () => ({ hardware, engine: PATCHED_ENGINE, settings: {}, restrictions: {} }) },
  );
  return {
    ...models,
    home,
    async [Symbol.asyncDispose]() {
      await models.close();
      db.close();
    },
  };
}
