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
  grammar?: string;
  min_count?: number;
  max_count?: number;
}

/** llama.cpp describes an answer's format as parsers in JSON, which refer to each other by number, and derives the grammar from them. */
export class ParserTree {
  readonly rules: Record<string, number>;
  readonly #nodes: Node[];
  root: number;

  constructor(parser: string) {
    ({ parsers: this.#nodes, rules: this.rules, root: this.root } = JSON.parse(parser));
  }

  toString(): string {
    return JSON.stringify({ parsers: this.#nodes, rules: this.rules, root: this.root });
  }

  /** The fixed texts of the format. */
  get literals(): string[] {
    return this.#nodes.flatMap(({ literal, delimiters }) => literal ?? delimiters ?? []);
  }

  /** The outermost nodes with that tag, from `start` down. */
  tagged(tag: string, start: number): number[] {
    return this.#reach(start, (node) => node.tag !== tag).filter((id) => this.#at(id).tag === tag);
  }

  /** For each tool's name, a node that holds its call and no other's. Not every format tags it. */
  get calls(): Map<string | undefined, number> {
    const candidates = [...Object.values(this.rules), ...this.tagged('tool', this.root)];
    const lone = candidates.filter((id) => this.tagged('tool-name', id).length === 1);
    return new Map(lone.map((id) => [this.literalIn('tool-name', id), id]));
  }

  literalIn(tag: string, start: number): string | undefined {
    const [found] = this.tagged(tag, start);
    return found === undefined
      ? undefined
      : this.#reach(found)
          .map((id) => this.#at(id).literal)
          .find(Boolean);
  }

  /** Leaves only reasoning and calls. With room for text, a model that must call a tool can go on talking for ever. */
  dropText(): this {
    const isText = ({ tag, type }: Node): boolean => tag === 'content' || type === 'until';
    const isKept = ({ tag, trigger }: Node): boolean => trigger || tag === 'reasoning' || tag === 'tool';
    for (const id of this.#reach(this.root, (node) => !isText(node) && !isKept(node)))
      if (isText(this.#at(id))) this.#nodes[id] = { type: 'space' };
    return this;
  }

  /** Removes the alternatives that start with `text`, where there are others. */
  dropChoice(text: string): this {
    const startsSo = (id: number): boolean => this.#at(this.#at(id).children?.[0] ?? id).literal === text;
    for (const node of this.#nodes) {
      const others = node.type === 'choice' ? node.children?.filter((id) => !startsSo(id)) : undefined;
      if (others?.length) node.children = others;
    }
    return this;
  }

  /** Lets these fixed texts be left out. */
  makeOptional(texts: string[]): this {
    for (const id of this.#reach(this.root)) {
      const { literal = '' } = this.#at(id);
      if (texts.includes(literal))
        this.#nodes[id] = { type: 'repetition', child: this.literal(literal), min_count: 0, max_count: 1 };
    }
    return this;
  }

  /** Lets only one of `gaps` stand wherever white space may, outside the answer's text. */
  limitSpaces(gaps: string[]): this {
    const limited = this.#at(this.grammar(`(${gaps.map((gap) => JSON.stringify(gap)).join(' | ')})?`));
    for (const id of this.#reach(this.root, ({ tag }) => tag !== 'content'))
      if (this.#at(id).type === 'space') this.#nodes[id] = limited;
    return this;
  }

  /** Also takes what `other` takes. */
  allow(other: ParserTree): this {
    const offset = this.#nodes.length;
    const renamed = (name: string): string => `other-${name}`;
    for (const { name, child, children, ...node } of other.#nodes) {
      const moved = {
        child: child === undefined ? undefined : child + offset,
        children: children?.map((id) => id + offset),
      };
      this.#add({ ...node, ...moved, name: name && renamed(name) });
    }
    for (const [name, id] of Object.entries(other.rules)) this.rules[renamed(name)] = id + offset;
    this.root = this.choice([this.root, other.root + offset]);
    return this;
  }

  setChild(id: number, child: number): void {
    this.#nodes[id] = { ...this.#at(id), child };
  }

  /** Tries first what `start` would be with `replacement` where `tag` is, and shows nothing of that until it is whole. */
  preferWithin(start: number, tag: string, replacement: number): void {
    const usual = this.sequence(this.#followers(this.#at(start)));
    const preferred = this.#add({ type: 'atomic', child: usual });
    this.replaceWithin(preferred, tag, replacement);
    this.setChild(start, this.choice([preferred, usual]));
  }

  /** Puts `replacement` where `tag` is below `start`. The nodes on the way are copied, since others share them. */
  replaceWithin(start: number, tag: string, replacement: number): void {
    const copy = (id: number): number => {
      const node = this.#at(id);
      if (node.tag === tag) return replacement;
      if (this.tagged(tag, id).length === 0) return id;
      const children = this.#followers(node).map(copy);
      // A rule would keep its old body, and an `ac` stands in the grammar for any text up to its end.
      return node.children || node.type === 'repetition'
        ? this.#add({ ...node, children, child: children[0] })
        : this.sequence(children);
    };
    this.setChild(start, this.sequence(this.#followers(this.#at(start)).map(copy)));
  }

  literal = (literal: string): number => this.#add({ type: 'literal', literal });
  space = (): number => this.#add({ type: 'space' });
  sequence = (children: number[]): number => this.#add({ type: 'sequence', children });
  choice = (children: number[]): number => this.#add({ type: 'choice', children });
  tag = (tag: string, child: number): number => this.#add({ type: 'tag', tag, child });
  reference = (name: string): number => this.#add({ type: 'ref', name });
  grammar = (grammar: string): number => this.#add({ type: 'gbnf', grammar, child: this.space() });

  /** Made once for each name, so that `body` can refer to it. */
  rule(name: string, body: () => number): number {
    const known = this.rules[name];
    if (known !== undefined) return known;
    const id = (this.rules[name] = this.#add({ type: 'rule', name, trigger: false }));
    this.setChild(id, body());
    return id;
  }

  #add(node: Node): number {
    return this.#nodes.push(node) - 1;
  }

  #at(id: number): Node {
    return this.#nodes[id] ?? { type: 'epsilon' };
  }

  #followers({ type, name = '', child, children }: Node): number[] {
    return children ?? [(type === 'ref' ? this.rules[name] : child) ?? []].flat();
  }

  #reach(start: number, goesOn: (node: Node) => boolean = () => true): number[] {
    const reached = new Set([start]);
    for (const id of reached)
      if (goesOn(this.#at(id))) for (const next of this.#followers(this.#at(id))) reached.add(next);
    return [...reached];
  }
}
