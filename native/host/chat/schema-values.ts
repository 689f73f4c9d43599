import { resolveReference, type Schema, type Subschema } from './grammar.ts';

/** The schemas of which a value must meet one. References may lead in circles, so they are followed only so far. */
export function alternatives(part: Subschema, document: Schema, depth = 4): Schema[] {
  if (typeof part === 'boolean' || depth === 0) return [{}];
  const others = part.$ref ? [resolveReference(part.$ref, document)] : (part.anyOf ?? part.oneOf ?? part.allOf);
  return others ? others.flatMap((other) => alternatives(other, document, depth - 1)) : [part];
}

/** Undefined unless the schema lists all its values, and they are simple ones. */
export function valuesOf(schema: Schema): unknown[] | undefined {
  const values = schema.type === 'null' ? [null] : 'const' in schema ? [schema.const] : schema.enum;
  return values?.every((value) => value === null || typeof value !== 'object') ? values : undefined;
}
