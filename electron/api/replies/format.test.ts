import { expect, it } from 'vitest';
import { chatFormat } from './format.ts';

const piece = (id, text) => ({ kind: 'tool-call', id, name: `tool_${id}`, arguments: text });
const opening = (id, text) => ({ id, type: 'function', function: { name: `tool_${id}`, arguments: text } });

it('numbers the calls of each stream from 0, and names each call once', () => {
  chatFormat.pieces()(piece('earlier', '{}'));
  const pieces = [piece('a', ''), piece('a', '{"x":'), piece('b', '{}'), piece('a', '1}')];
  expect(pieces.map(chatFormat.pieces()).flatMap(({ delta }) => delta.tool_calls)).toEqual([
    { index: 0, ...opening('a', '') },
    { index: 0, function: { arguments: '{"x":' } },
    { index: 1, ...opening('b', '{}') },
    { index: 0, function: { arguments: '1}' } },
  ]);
});

it.each(['', '{', '{"x":"Par'])('leaves out of a whole reply a call that was cut off at %j', (cut) => {
  const replyWith = (...parts) => chatFormat.whole(parts, { stopReason: 'length' });
  expect(replyWith(piece('a', '{}'), piece('b', cut))).toMatchObject({
    finish_reason: 'length',
    message: { tool_calls: [opening('a', '{}')] },
  });
  expect(replyWith(piece('b', cut)).message).toEqual({ role: 'assistant', content: '', refusal: null });
});
