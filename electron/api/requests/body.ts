import { formatBytes } from '../../contract/units.ts';
import { ApiError, badField, type FieldPath } from '../errors.ts';

export const MAX_BODY_BYTES = 16 * 2 ** 20;
export const MAX_NESTING = 64;

export async function readJsonBody(request: Request): Promise<unknown> {
  const tooLarge = (): ApiError =>
    new ApiError(413, 'request_too_large', `The request is larger than ${formatBytes(MAX_BODY_BYTES)}.`);
  if (Number(request.headers.get('content-length')) > MAX_BODY_BYTES) throw tooLarge();

  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return parseJson(new TextDecoder().decode(Buffer.concat(chunks)), []);
}

export function parseJson(text: string, path: FieldPath): unknown {
  if (nestsTooDeeply(text)) throw badField(path, `The JSON is nested more than ${MAX_NESTING} levels deep.`);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw badField(path, `This is not valid JSON. ${(error as SyntaxError).message}.`, 'invalid_json');
  }
}

/** Looked for before parsing, which would build every level first. */
function nestsTooDeeply(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < json.length && depth <= MAX_NESTING; at++) {
    const character = json[at];
    if (character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
  }
  return depth > MAX_NESTING;
}
