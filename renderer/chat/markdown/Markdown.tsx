import { useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { Streamdown, type StreamdownProps } from 'streamdown/core';
import { Boundary } from '../../shell/Boundary.tsx';
import { classes } from '../../ui/classes.ts';
import { withDoubleDollars } from './dollars.ts';
import { ELEMENTS } from './elements.tsx';
import { rehypeDisplayMath } from './display-math.ts';
import { rehypeSeams } from './seams.ts';

type RehypePlugins = NonNullable<StreamdownProps['rehypePlugins']>;

/** Unfinished emphasis and code are closed while text streams. Nothing is hidden. */
const WHILE_GROWING = { htmlTags: false, linkMode: 'text-only' } as const;

const MAX_TYPESET_CHARACTERS = 200_000;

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
  const source = withDoubleDollars(text);
  const math = useWhenNeeded('math', source.includes('$$'), () => import('./math.ts'));
  const highlight = useWhenNeeded('highlight', /```|~~~/.test(source), () => import('rehype-highlight'));
  const seamList = seams.map((offset) => withDoubleDollars(text.slice(0, offset)).length).join();

  const plugins = useMemo(() => ({ math: math?.math }), [math]);
  const rehypePlugins = useMemo(() => {
    const list: RehypePlugins = [rehypeDisplayMath];
    if (seamList) list.push([rehypeSeams, seamList.split(',').map(Number)]);
    if (highlight) list.push([highlight.default, { plainText: ['math'] }]);
    return list;
  }, [highlight, seamList]);

  return (
    <Streamdown
      dir="auto"
      className={classes('prose', className)}
      components={ELEMENTS}
      plugins={plugins}
      rehypePlugins={rehypePlugins}
      parseIncompleteMarkdown={isGrowing}
      remend={WHILE_GROWING}
    >
      {source}
    </Streamdown>
  );
}

/** A heavy library, loaded by the first text that needs it. */
function useWhenNeeded<Module>(name: string, isNeeded: boolean, load: () => Promise<Module>): Module | undefined {
  const { data } = useQuery({
    queryKey: ['library', name],
    queryFn: load,
    enabled: isNeeded,
    staleTime: Infinity,
    gcTime: Infinity,
    structuralSharing: false,
  });
  return isNeeded ? data : undefined;
}
