import { createMathPlugin } from '@streamdown/math';
import 'katex/dist/katex.min.css';

export { default as highlight } from 'rehype-highlight';

export const plugins = { math: createMathPlugin({ errorColor: 'var(--color-muted)' }) };
