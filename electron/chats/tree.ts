/** A message's place in its chat. A reply always has a higher id than its parent. */
export type Link = { id: number; parentId: number | null };

export interface Tree {
  /** From the first message down to this one. */
  pathTo(id: number | null): number[];
  /** The path to this message, and on to its newest descendant. */
  branchThrough(id: number | null): number[];
  siblingsOf(id: number): number[];
}

export function treeOf(links: readonly Link[]): Tree {
  const parents = new Map(links.map((link) => [link.id, link.parentId]));
  const children = Map.groupBy(links, (link) => link.parentId);

  function pathTo(id: number | null): number[] {
    const path: number[] = [];
    for (let at = id; at !== null; at = parents.get(at) ?? null) path.push(at);
    return path.toReversed();
  }

  function newestBelow(id: number | null): number | null {
    const family = new Set([id]);
    let newest = id;
    for (const member of family) {
      for (const child of children.get(member) ?? []) {
        family.add(child.id);
        newest = Math.max(newest ?? 0, child.id);
      }
    }
    return newest;
  }

  return {
    pathTo,
    branchThrough: (id) => pathTo(newestBelow(id)),
    siblingsOf: (id) => (children.get(parents.get(id) ?? null) ?? []).map((link) => link.id).toSorted((a, b) => a - b),
  };
}
