import { expect, it } from 'vitest';
import { Vocabulary } from './vocabulary.ts';

const NORMAL = 4;

/** A vocabulary of one token, whose tokenizer spells a space as `space`. */
function bytesOf(spelling, { type, space }) {
  const model = {
    tokenize: (text) => Uint32Array.of(text.includes(' ') ? 1 : 0),
    getTokenString: (token) => ['a', space, spelling][token],
    getTokenAttributes: () => NORMAL,
    getVocabularyType: () => type,
  };
  return Buffer.from(new Vocabulary(model).bytes(2)).toString();
}

it.for([
  ['SentencePiece', '▁!=▁é\n', { type: 1, space: '▁' }],
  ['byte-level', 'Ġ!=ĠÃ©Ċ', { type: 2, space: 'Ġ' }],
  ['RWKV', String.raw` != \xc3\xa9\n`, { type: 5, space: ' ' }],
])("gives a %s token's exact bytes", ([, spelling, kind]) => {
  expect(bytesOf(spelling, kind)).toBe(' != é\n');
});
