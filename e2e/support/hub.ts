import { createHash } from 'node:crypto';
import { Unavailable } from './need.ts';

const HUB = process.env.HF_ENDPOINT ?? 'https://huggingface.co';
const TIMEOUT_MS = 5 * 60_000;

export interface HubFile {
  repo: string;
  file: string;
  sha256: string;
}

/** A file of a model's main branch, held to the content that the tests were written for. */
export async function fetchFromHub({ repo, file, sha256 }: HubFile): Promise<Buffer> {
  try {
    const response = await fetch(`${HUB}/${repo}/resolve/main/${file}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`The hub answered ${response.status}`);
    const bytes = Buffer.from(await response.arrayBuffer());
    if (createHash('sha256').update(bytes).digest('hex') !== sha256) throw new Error(`${file} has changed`);
    return bytes;
  } catch (cause) {
    const advice = `The tests download it where Hugging Face can be reached. ${String(cause)}.`;
    throw new Unavailable(repo, advice, { excusedInCi: true, cause });
  }
}
