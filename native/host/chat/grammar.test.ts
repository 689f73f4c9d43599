import { expect, it } from 'vitest';
import { SCHEMA_CASES } from '../../../e2e/support/schema-cases.ts';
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

it.for(SCHEMA_CASES)("llama.cpp's grammar follows %s", ([, schema, allowed, forbidden]) => {
  const grammar = grammarFor(schema);
  const accepts = (value) => grammar.isTextCompatible(JSON.stringify(value));
  expect([...allowed, ...forbidden].filter(accepts)).toEqual(allowed);
});

it('refuses a schema that no grammar can follow', () => {
  expect(() => grammarFor({ type: 'text' })).toThrow('type "text"');
  expect(() => grammarFor({ type: 'string', minLength: 3, maxLength: 2 })).toThrow('minimum');
  expect(() => grammarFor({ $ref: 'other.json' })).toThrow('nothing at other.json');
});
