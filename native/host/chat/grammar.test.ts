import { expect, it } from 'vitest';
import { root } from '../../../scripts/lib/paths.js';
import { findBinaries } from '../../binaries.ts';
import { stockFolder } from '../../locate.ts';
import { openAddon } from '../engine.ts';
import { GrammarBuilder } from './grammar.ts';

const addon = openAddon(findBinaries(stockFolder(root), 'cpu') ?? findBinaries(stockFolder(root), 'metal'));

function grammarFor(schema) {
  const builder = new GrammarBuilder();
  return new addon.AddonGrammar(builder.build(builder.json(schema)));
}

const INTEGER = { type: 'integer' };
const text = (length) => 'a'.repeat(length);
const CASES = [
  ['any object', {}, [{}, { a: [1, null, { b: 'é"' }] }], [[], 1]],
  [
    'optional properties',
    { properties: { a: INTEGER, b: INTEGER, c: INTEGER }, required: ['b'] },
    [{ b: 1 }, { a: 1, b: 1, c: 1 }],
    [{ a: 1 }, { b: 1, d: 1 }],
  ],
  ['only optional properties', { properties: { a: INTEGER, 'b "\\': INTEGER } }, [{}, { 'b "\\': 1 }], [{ a: 'x' }]],
  ['a property of any type', { properties: { a: { description: 'Anything' } } }, [{ a: 1 }, { a: ['b'] }], [{ b: 1 }]],
  [
    'many optional properties',
    { properties: Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`p${n}`, INTEGER])) },
    [{}, { p7: 1, p299: 2 }],
    [{ p300: 1 }],
  ],
  ['an empty object', { type: 'object', additionalProperties: false }, [{}], [{ a: 1 }]],
  ['a map', { type: 'object', additionalProperties: INTEGER }, [{ x: 1, y: 2 }], [{ x: true }]],
  ['choices', { anyOf: [{ enum: ['a\f', 1] }, { type: ['null', 'boolean'] }] }, ['a\f', 1, null, true], ['b', 2]],
  [
    'list sizes',
    { type: 'array', items: INTEGER, minItems: 2, maxItems: 3 },
    [
      [1, 2],
      [1, 2, 3],
    ],
    [[1], [1, 2, 3, 4]],
  ],
  [
    'a tuple',
    { prefixItems: [INTEGER, { type: 'string' }], items: false, minItems: 2 },
    [[1, 'a']],
    [[1], [1, 'a', 2]],
  ],
  ['text sizes', { type: 'string', minLength: 2, maxLength: 3 }, [2, 3].map(text), [1, 4].map(text)],
  ['a fixed size', { type: 'string', minLength: 2, maxLength: 2 }, [text(2)], [1, 3].map(text)],
  [
    'a long text',
    { type: 'string', minLength: 2, maxLength: 2345 },
    [2, 846, 1502, 2345].map(text),
    [1, 2346].map(text),
  ],
  ['a huge maximum', { type: 'string', maxLength: 2 ** 31 }, [0, 3000].map(text), [1]],
  ['a long list', { items: INTEGER, maxItems: 1200 }, [Array(1200).fill(1)], [Array(1201).fill(1)]],
  ['a long list of long texts', { items: { type: 'string', maxLength: 1000 }, maxItems: 1000 }, [['a']], [[1]]],
  ['a date', { type: 'string', format: 'date-time' }, ['2024-02-29T10:00:00Z'], ['2024-13-01T10:00:00Z']],
  ['recursion', { $ref: '#/$defs/tree', $defs: { tree: { items: { $ref: '#/$defs/tree' } } } }, [[[], [[]]]], [[1]]],
];

it.for(CASES)("llama.cpp's grammar follows %s", ([, schema, allowed, forbidden]) => {
  const grammar = grammarFor(schema);
  const accepts = (value) => grammar.isTextCompatible(JSON.stringify(value));
  expect([...allowed, ...forbidden].filter(accepts)).toEqual(allowed);
});

it('refuses a schema that no grammar can follow', () => {
  expect(() => grammarFor({ type: 'text' })).toThrow('type "text"');
  expect(() => grammarFor({ type: 'string', minLength: 3, maxLength: 2 })).toThrow('minimum');
  expect(() => grammarFor({ $ref: 'other.json' })).toThrow('nothing at other.json');
});
