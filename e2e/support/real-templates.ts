// The chat templates that come with the engine's llama.cpp, in models that answer as their families do.
import { execFile } from 'node:child_process';
import { cp, readdir, readFile, rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { stockFolder } from '../../native/locate.ts';
import { cachedFolder } from './cache.ts';
import type { Call } from './call-spellings.ts';
import { tempFolder } from './cli.ts';
import { FAMILIES, type Family } from './families.ts';
import { writeGguf } from './gguf.ts';
import { scriptedGguf } from './scripted-model.ts';
import { type Token, TOKEN_TYPE } from './vocabulary.ts';

/** llama.cpp's converter makes a control token of whatever is spelled so. */
const LOOKS_SPECIAL = /<\|[\w:]+\|>|<｜[^\s<>｜{}]+｜>/g;
const COMMON_TAGS = /<\/?(?:think|tool_call|tool_response)>/g;

async function templatesFolder(): Promise<string> {
  const bundle = join(stockFolder(import.meta.dirname), 'llama', 'gitRelease.bundle');
  return cachedFolder('chat-templates', (await stat(bundle)).size, async (folder) => {
    const source = join(folder, 'source');
    await promisify(execFile)('git', ['clone', '--quiet', '--config', 'core.autocrlf=false', bundle, source]);
    await cp(join(source, 'models', 'templates'), folder, { recursive: true });
    await rm(source, { recursive: true });
  });
}

export async function bundledTemplates(): Promise<string[]> {
  const files = await readdir(await templatesFolder());
  return files.filter((file) => file.endsWith('.jinja')).map((file) => basename(file, '.jinja'));
}

export function familyOf(template: string): Family {
  const family = FAMILIES.find(({ templates }) => templates.includes(template));
  if (!family) throw new Error(`Add how the models of ${template} write to the table of families.`);
  return family;
}

/** What to answer where the prompt holds `cue`. Of several that it holds, the last in the list counts. */
export interface CuedAnswer {
  cue: string;
  /** Left out by a family that doesn't reason. */
  thought?: string;
  says: string | Call[];
}

/** The path of a new model, named as its template is. It is not cached, since its weights are not in its header. */
export async function modelInTemplate(name: string, answers: CuedAnswer[], weightMiB = 0): Promise<string> {
  const family = familyOf(name);
  const template = await readFile(join(await templatesFolder(), `${name}.jinja`), 'utf8');
  const scripts = answers.map((answer) => ({ cue: answer.cue, text: spellAnswer(family, answer) }));
  const ends = family.ends.filter((end) => end !== undefined);
  const markers = markersOf(family, ends, [template, ...scripts.map(({ text }) => text)].join('\n'));
  const model = scriptedGguf({ template, markers, ends, scripts, weightMiB });
  return writeGguf(join(tempFolder(), `${name}.gguf`), model);
}

function spellAnswer(family: Family, { thought, says }: CuedAnswer): string {
  const { think, say, call, textOpening = '' } = family;
  const [end, callsEnd = end] = family.ends;
  const answer = typeof says === 'string' ? (say?.(says) ?? says) + end : call(says) + callsEnd;
  return think && thought !== undefined ? think(thought) + answer : answer.replace(textOpening, '');
}

function markersOf({ control = [], userDefined = [] }: Family, ends: string[], text: string): Token[] {
  const typed = (spellings: string[], type: number): Token[] =>
    [...new Set(spellings)].map((spelling) => ({ text: spelling, type }));
  return [
    ...typed([...ends, ...control, ...(text.match(LOOKS_SPECIAL) ?? [])], TOKEN_TYPE.control),
    ...typed([...userDefined, ...(text.match(COMMON_TAGS) ?? [])], TOKEN_TYPE.userDefined),
  ];
}
