import type { Root } from 'hast';

/** A rehype plugin that sets a formula on a line of its own where it is all that its paragraph holds. */
export function rehypeDisplayMath() {
  return (tree: Root): void => {
    for (const paragraph of tree.children) {
      if (paragraph.type !== 'element' || paragraph.tagName !== 'p') continue;
      const [only, ...others] = paragraph.children;
      if (
        only?.type === 'element' &&
        others.length === 0 &&
        String(only.properties.className).includes('math-inline')
      ) {
        only.properties.className = ['language-math', 'math-display'];
      }
    }
  };
}

/** A rehype plugin that gives a block of HTML, which is shown as text, a paragraph that keeps its lines. */
export function rehypeMarkupAsText() {
  return (tree: Root): void => {
    tree.children = tree.children.map((node) => {
      if (!('value' in node) || !node.value.trim()) return node;
      const children = [{ type: 'text' as const, value: node.value }];
      return { type: 'element', tagName: 'p', properties: {}, children };
    });
  };
}
