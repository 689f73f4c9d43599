// The ways in which models write the values of a tool call.
export interface Call {
  name: string;
  arguments: Record<string, unknown>;
}

interface Dialect {
  scalar(value: unknown): string;
  entry(key: string, value: string): string;
  comma: string;
}

function spell(value: unknown, dialect: Dialect): string {
  if (Array.isArray(value)) return `[${value.map((item) => spell(item, dialect)).join(dialect.comma)}]`;
  if (typeof value !== 'object' || value === null) return dialect.scalar(value);
  const entries = Object.entries(value).map(([key, item]) => dialect.entry(key, spell(item, dialect)));
  return `{${entries.join(dialect.comma)}}`;
}

const SPACED_JSON: Dialect = { scalar: JSON.stringify, entry: (key, value) => `"${key}": ${value}`, comma: ', ' };

export const json = (value: unknown): string => spell(value, SPACED_JSON);

export const python = (value: unknown): string =>
  spell(value, { ...SPACED_JSON, scalar: (item) => (item === true ? 'True' : item === false ? 'False' : json(item)) });

export const gemmaValue = (value: unknown): string =>
  spell(value, {
    scalar: (item) => (typeof item === 'string' ? `<|"|>${item}<|"|>` : json(item)),
    entry: (key, item) => `${key}:${item}`,
    comma: ',',
  });

/** Between tags, a string stands as it is and any other value as JSON. */
export const tagged = (call: Call, tag: (key: string, text: string, value: unknown) => string): string =>
  Object.entries(call.arguments)
    .map(([key, value]) => tag(key, typeof value === 'string' ? value : json(value), value))
    .join('');

export const MINIMAX_MARK = ']<]minimax[>[';

/** MiniMax M3 nests elements all the way down. */
export function elements(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value);
  return Object.entries(value)
    .map(([key, item]) => {
      const tag = Array.isArray(value) ? 'item' : key;
      return `${MINIMAX_MARK}<${tag}>${elements(item)}${MINIMAX_MARK}</${tag}>`;
    })
    .join('');
}
