import fc from 'fast-check';
import { expect, it } from 'vitest';
import { appendPart } from '../../protocol/message.ts';
import { AnswerReader } from './reader.ts';
import { findReasoningSyntax } from './reasoning.ts';

const reasoning = (text) => ({ kind: 'reasoning', text });
const text = (said) => ({ kind: 'text', text: said });

const CASES = [
  ['think tags', '', '\n<think>\nHm <b>.\n</think>\n\nYes.', [reasoning('Hm <b>.\n'), text('Yes.')]],
  ['empty reasoning', '', '<think>\n\n</think>\n\nYes.', [text('Yes.')]],
  ['a tag that is talked about', '', 'Use <think> and </think>.', [text('Use <think> and </think>.')]],
  ['the start of a tag alone', '', '<thi', [text('<thi')]],
  ['indented text', '', '    code', [text('    code')]],
  ['a stop string', '', '<think>STOP</think>A STO, a STOP more', [reasoning('STOP'), text('A STO, a ')]],
  ['Gemma 4', '<|channel>thought', '<|channel>thought\nHm.<channel|>Yes.', [reasoning('Hm.'), text('Yes.')]],
  [
    'gpt-oss',
    '<|channel|>analysis<|message|>',
    '<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes.',
    [reasoning('Hm.'), text('Yes.')],
  ],
  ['gpt-oss without reasoning', '<|channel|>analysis<|message|>', '<|channel|>final<|message|>Yes.', [text('Yes.')]],
];

it.for(CASES)('reads %s the same wherever its tokens end', ([, template, output, expected]) => {
  const rules = { reasoning: findReasoningSyntax(template), stop: ['STOP'], dropsSpace: false };
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(output.length)), (cuts) => {
      const reader = new AnswerReader(rules, 'start');
      const ends = [...cuts.toSorted((a, b) => a - b), output.length];
      const parts = ends.flatMap((end, index) => reader.push(output.slice(ends[index - 1] ?? 0, end)));
      expect([...parts, ...reader.flush()].reduce(appendPart, [])).toEqual(expected);
    }),
    { seed: 1 },
  );
});
