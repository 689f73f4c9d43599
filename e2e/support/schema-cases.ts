const INTEGER = { type: 'integer' };
const text = (length: number): string => 'a'.repeat(length);
/** Each has a name, a schema, values that it allows, and values that it forbids. */
export const SCHEMA_CASES: [string, object, unknown[], unknown[]][] = [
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
  ['a bounded number', { type: 'number', minimum: 0, maximum: 1 }, [0, 0.25, 1], [1.5, -0.1, 2]],
  ['a bounded integer', { type: 'integer', exclusiveMinimum: 2.5, maximum: 14 }, [3, 14], [2, 15]],
  ['a list of anything', { type: 'array', maxItems: 1 }, [[], ['a']], [[1, 2]]],
  ['an unnamed required property', { type: 'object', required: ['a'] }, [{ a: 1 }], [{}]],
  ['a free property', { properties: { a: {}, b: true }, required: ['a', 'b'] }, [{ a: 1, b: 'x' }], [{ a: 1 }]],
  ['one combined schema', { allOf: [{ type: 'string', maxLength: 1 }] }, ['a'], ['ab', {}]],
  [
    'a reference to the whole',
    { properties: { next: { anyOf: [{ $ref: '#' }, { type: 'null' }] } }, required: ['next'] },
    [{ next: { next: null } }],
    [{ next: {} }],
  ],
];
