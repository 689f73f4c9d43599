import { useMemo } from 'react';
import { Streamdown, type StreamdownProps } from 'streamdown/core';
import { Boundary } from '../../shell/Boundary.tsx';
import { createStore, useStore } from '../../store.ts';
import { classes } from '../../ui/classes.ts';
import { rehypeDisplayMath, rehypeMarkupAsText } from './blocks.ts';
import { withDoubleDollars } from './dollars.ts';
import { ELEMENTS } from './elements.tsx';
import { rehypeSeams } from './seams.ts';

type RehypePlugins = NonNullable<StreamdownProps['rehypePlugins']>;

/** Unfinished emphasis and code are closed while text streams. Nothing is hidden. */
const WHILE_GROWING = { htmlTags: false, linkMode: 'text-only' } as const;

const MAX_TYPESET_CHARACTERS = 200_000;

/** Highlighting and mathematics are heavy, so they load after the first text is on the screen. */
const loadedExtras = createStore<typeof import('./extras.ts') | null>(null);
requestIdleCallback(async () => loadedExtras.set(await import('./extras.ts')), { timeout: 1000 });

interface Props {
  text: string;
  isGrowing: boolean;
  /** Offsets in the text at which to draw a crash's tick. */
  seams?: number[];
  className?: string;
}

/** Model text as Markdown, or as it is where it is too long or too deeply nested to typeset. */
export function Markdown(props: Props) {
  const plain = (
    <p dir="auto" className={classes('wrap-anywhere whitespace-pre-wrap', props.className)}>
      {props.text}
    </p>
  );
  if (props.text.length > MAX_TYPESET_CHARACTERS) return plain;
  return (
    <Boundary fallback={plain}>
      <Typeset {...props} />
    </Boundary>
  );
}

/** Streamdown's core has no HTML parser, so markup in the text stays text. */
function Typeset({ text, isGrowing, seams = [], className }: Props) {
  const extras = useStore(loadedExtras);
  const source = withDoubleDollars(text);
  const seamList = seams.map((offset) => withDoubleDollars(text.slice(0, offset)).length).join();

  const rehypePlugins = useMemo(() => {
    const list: RehypePlugins = [rehypeDisplayMath, rehypeMarkupAsText];
    if (seamList) list.push([rehypeSeams, seamList.split(',').map(Number)]);
    if (extras) list.push([extras.highlight, { plainText: ['math'] }]);
    return list;
  }, [extras, seamList]);

  return (
    <Streamdown
      dir="auto"
      className={classes('prose', className)}
      components={ELEMENTS}
      plugins={extras?.plugins}
      rehypePlugins={rehypePlugins}
      parseIncompleteMarkdown={isGrowing}
      remend={WHILE_GROWING}
    >
      {source}
    </Streamdown>
  );
}
