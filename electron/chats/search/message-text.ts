import type { Part } from '../../contract/answer.ts';
import { wordsOf } from '../../contract/chat-helpers.ts';

/** All of a message that a search can find. The stored index is built from it. */
export const searchableText = (parts: Part[]): string =>
  parts.map((part) => (part.kind === 'tool-call' ? unescaped(wordsOf(part)) : wordsOf(part))).join(' ');

/** JSON's escapes would hide a word after a line break, or one with an accent. The JSON may be cut short. */
const unescaped = (json: string): string =>
  json.replace(/\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g, (escape) => JSON.parse(`"${escape}"`));
