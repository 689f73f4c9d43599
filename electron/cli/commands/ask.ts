import { type Command, InvalidArgumentError } from 'commander';
import * as z from 'zod';
import {
  type AnswerEvent,
  type TextPart,
  type AnswerRequest,
  isText,
  samplingSchema,
  textMessage,
} from '../../contract/answer.ts';
import { HeadroomError } from '../../contract/errors.ts';
import { downloadReporter } from '../download-progress.ts';
import { tellCrash, withNotices } from '../engine-events.ts';
import { loadChoices, type LoadFlags, numberFlag, withLoadFlags } from '../load-flags.ts';
import type { Session } from '../session.ts';

interface AskFlags extends LoadFlags {
  maxTokens?: number;
  temperature?: number;
  system?: string;
}

export function askCommand(program: Command, session: Session): void {
  const command = program
    .command('ask')
    .description('answer a question')
    .argument('<model>', 'a path, or a name in the library or the catalogue')
    .argument('<prompt>', 'the question', question)
    .option('--max-tokens <N>', 'the longest answer', numberFlag(z.int().min(1), 'a whole number above 0'))
    .option(
      '--temperature <T>',
      '0 always takes the likeliest word',
      numberFlag(samplingSchema.shape.temperature, 'a number from 0 to 5'),
    )
    .option('--system <TEXT>', 'instructions for the model');
  withLoadFlags(command).action((model: string, prompt: string, flags: AskFlags) => ask(session, model, prompt, flags));
}

function question(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('The question is empty.');
  return text;
}

async function ask(session: Session, model: string, text: string, flags: AskFlags): Promise<void> {
  const { engine, models } = session.services();
  const { maxTokens, temperature, system } = flags;
  const request: AnswerRequest = {
    prompt: [...(system ? [textMessage('system', system)] : []), textMessage('user', text)],
    sampling: temperature === undefined ? {} : { temperature },
    maxTokens,
  };
  const onEvent = session.isJson() ? printAsJson(session) : printForPeople(session);

  const summary = await withNotices(session, async () => {
    const { path } = await models.resolve(model, { ...downloadReporter(session), ...loadChoices(flags) });
    return engine.answer({ path, ...loadChoices(flags) }, request, { signal: session.signal, onEvent });
  });
  session.write('\n');
  if (summary.stopReason === 'stopped') throw new HeadroomError('cancelled', 'Stopped.');

  const { tokens, tokensPerSecond, promptTokens, promptTokensPerSecond, peakRssMiB, stopReason } = summary;
  session.print({ type: 'done', tokens, tokensPerSecond, promptTokens, promptTokensPerSecond, peakRssMiB, stopReason });
  if (!session.isJson()) session.tell(`${tokens} tokens, ${tokensPerSecond.toFixed(1)} a second`);
}

function printAsJson(session: Session): (event: AnswerEvent) => void {
  return (event) => {
    if (event.type === 'plan') session.print({ type: 'plan', ...event.plan });
    if (event.type === 'started') session.print(event);
    if (event.type === 'part' && isText(event.part)) session.print({ type: event.part.kind, text: event.part.text });
    if (event.type === 'crash') session.print({ type: 'crash', ...event.diagnosis, action: event.action });
    if (event.type === 'context' && event.use.questionCut) session.tell(QUESTION_CUT);
  };
}

const QUESTION_CUT = 'The question is longer than the model’s context, so the model sees only a part of it.';

function printForPeople(session: Session): (event: AnswerEvent) => void {
  let lastKind: TextPart['kind'] | undefined;
  const percent = (ratio: number): string => `${Math.round(ratio * 100)}%`;
  return (event) => {
    if (event.type === 'plan') session.tell(`Runs on: ${event.plan.label}`);
    if (event.type === 'crash') tellCrash(session, event);
    if (event.type === 'context' && event.use.questionCut) session.tell(QUESTION_CUT);
    // Once the answer has begun, a progress line would overwrite its last line.
    if (event.type === 'loading' && lastKind !== 'text') session.progress(`Loading ${percent(event.ratio)}`);
    if (event.type === 'reading' && lastKind !== 'text')
      session.progress(`Reading the question ${percent(event.ratio)}`);
    if (event.type !== 'part' || !isText(event.part)) return;
    lastKind = event.part.kind;
    if (lastKind === 'text') session.write(event.part.text);
    else session.progress('Thinking');
  };
}
