import type { TextPart } from '../../protocol/message.ts';

/** How a family of models sets its reasoning apart from its answer. */
export interface ReasoningSyntax {
  open: string;
  close: string;
  /** What comes before the answer's text, with or without reasoning. */
  textLead: string;
  /** Whether line breaks follow `open` and `close`. Readers never get them. */
  afterOpen: string;
  afterClose: string;
}

const tags = (open: string, close: string, afterOpen = '', afterClose = ''): ReasoningSyntax => ({
  open,
  close,
  textLead: '',
  afterOpen,
  afterClose,
});

const THINK = tags('<think>', '</think>', '\n', '\n\n');

/** OpenAI's gpt-oss sends reasoning, text and tool calls as messages on separate channels. */
export const HARMONY: ReasoningSyntax = {
  ...tags('<|channel|>analysis<|message|>', '<|end|><|start|>assistant'),
  textLead: '<|channel|>final<|message|>',
};

const OTHERS = [
  HARMONY,
  tags('<|channel>thought', '<channel|>', '\n'),
  tags('[THINK]', '[/THINK]'),
  tags('<seed:think>', '</seed:think>'),
  tags('<|START_THINKING|>', '<|END_THINKING|>'),
];

/** Many models that use think tags don't mention them in their template, so those are the default. */
export function findReasoningSyntax(template: string): ReasoningSyntax {
  return OTHERS.find(({ open }) => template.includes(open)) ?? THINK;
}

export function endsInReasoning(prompt: string, syntax: ReasoningSyntax): boolean {
  return prompt.trimEnd().endsWith(syntax.open);
}

/** The start of an answer as the model itself would have written it. Its last part stays open. */
export function spellAnswer(parts: TextPart[], syntax: ReasoningSyntax, startsInReasoning: boolean): string {
  let kind: TextPart['kind'] | undefined = startsInReasoning ? 'reasoning' : undefined;
  let spelled = '';
  for (const part of parts) {
    if (part.kind !== kind) {
      if (kind === 'reasoning') spelled += syntax.close + syntax.afterClose;
      spelled += part.kind === 'reasoning' ? syntax.open + syntax.afterOpen : syntax.textLead;
    }
    kind = part.kind;
    spelled += part.text;
  }
  return spelled;
}
