import type { Context } from 'hono';
import { type AnswerEvent, type AnswerPart, type AnswerSummary, appendPart } from '../../contract/answer.ts';
import { toApiError } from '../errors.ts';
import { createEventStream } from './event-stream.ts';
import { newId, type ReplyFormat, usageOf } from './format.ts';

export interface Reply {
  model: string;
  format: ReplyFormat;
  generate(onEvent: (event: AnswerEvent) => void): Promise<AnswerSummary>;
}

function heading({ model, format }: Reply, object: string): object {
  return { id: newId(format.idPrefix), object, created: Math.floor(Date.now() / 1000), model };
}

export async function replyWhole(context: Context, reply: Reply): Promise<Response> {
  let parts: AnswerPart[] = [];
  const summary = await reply.generate((event) => {
    if (event.type === 'part') parts = appendPart(parts, event.part);
  });
  const { format } = reply;
  return context.json({
    ...heading(reply, format.object),
    choices: [format.whole(parts, summary)],
    usage: usageOf(summary),
  });
}

/** The response waits until the model reads the prompt, so that a refusal before then gets its own status. */
export async function replyStreamed(context: Context, reply: Reply, withUsage: boolean): Promise<Response> {
  const { format } = reply;
  const shared = { ...heading(reply, format.chunkObject), ...(withUsage && { usage: null }) };
  const stream = createEventStream();
  const send = (choice: object): void => stream.send(JSON.stringify({ ...shared, choices: [choice] }));
  const accepted = Promise.withResolvers<void>();

  async function relay(): Promise<void> {
    format.opening.forEach(send);
    const choiceFor = format.pieces();
    const summary = await reply.generate((event) => {
      if (event.type === 'reading' || event.type === 'part') accepted.resolve();
      if (event.type === 'part') send(choiceFor(event.part));
    });
    format.closing(summary).forEach(send);
    if (withUsage) stream.send(JSON.stringify({ ...shared, choices: [], usage: usageOf(summary) }));
    stream.send('[DONE]');
  }

  void relay()
    .then(accepted.resolve, (error: unknown) => {
      accepted.reject(error);
      stream.send(JSON.stringify(toApiError(error).body));
    })
    .finally(stream.close);
  await accepted.promise;
  return context.body(stream.body, 200, { 'Content-Type': 'text/event-stream', 'Cache-Control': 'no-cache' });
}
