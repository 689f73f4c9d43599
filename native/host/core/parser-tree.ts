// llama.cpp describes an answer's format as a tree of parsers in JSON, and derives the grammar from it.

interface Node {
  type: string;
  child?: number;
  children?: number[];
  /** Of a rule, or of the rule that a `ref` stands for. */
  name?: string;
  tag?: string;
  /** Marks the rule where tool calls start. */
  trigger?: boolean;
  literal?: string;
  delimiters?: string[];
}

interface Tree {
  parsers: Node[];
  rules: Record<string, number>;
  root: number;
}

const read = (parser: string): Tree => JSON.parse(parser) as Tree;

export const hasCalls = (parser: string): boolean => read(parser).parsers.some(({ tag }) => tag === 'tool-name');

/** The fixed texts of a format. */
export const literalsOf = (parser: string): string[] =>
  read(parser).parsers.flatMap(({ literal, delimiters }) => literal ?? delimiters ?? []);

/** Leaves only reasoning and calls. With room for text, a model that must call a tool can go on talking for ever. */
export function withoutText(parser: string): string {
  const tree = read(parser);
  const reached = new Set([tree.root]);
  for (const id of reached) {
    const node = tree.parsers[id];
    if (!node || node.trigger || node.tag === 'reasoning' || node.tag === 'tool') continue;
    if (node.tag === 'content' || node.type === 'until') tree.parsers[id] = { type: 'space' };
    else for (const next of followersOf(node, tree)) reached.add(next);
  }
  return JSON.stringify(tree);
}

function followersOf({ type, name = '', child, children }: Node, { rules }: Tree): number[] {
  return [(type === 'ref' ? rules[name] : child) ?? [], children ?? []].flat();
}

/** Takes what either of two parsers takes. */
export function eitherParser(first: string, second: string): string {
  const [one, other] = [read(first), read(second)];
  const moved = (id: number): number => id + one.parsers.length;
  const renamed = (name: string): string => `other-${name}`;
  const nodes = other.parsers.map(({ name, child, children, ...node }) => ({
    ...node,
    name: name && renamed(name),
    child: child === undefined ? undefined : moved(child),
    children: children?.map(moved),
  }));
  const rules = Object.entries(other.rules).map(([name, id]) => [renamed(name), moved(id)]);
  const parsers = [...one.parsers, ...nodes, { type: 'choice', children: [one.root, moved(other.root)] }];
  return JSON.stringify({ parsers, rules: { ...one.rules, ...Object.fromEntries(rules) }, root: parsers.length - 1 });
}
