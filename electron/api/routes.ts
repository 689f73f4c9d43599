import { type Context, Hono } from 'hono';
import { cors } from 'hono/cors';
import type { AnswerEvent, AnswerOptions } from '../contract/answer.ts';
import type { EngineApi, ModelChoice } from '../engine/engine-api.ts';
import { type Access, refuseStrangers, requireKey } from './access.ts';
import { ApiError, toApiError } from './errors.ts';
import type { OfferedModel, OfferedModels } from './offered-models.ts';
import { refuseHopelessPrompt } from './prompt-size.ts';
import { type Reply, replyStreamed, replyWhole } from './replies/answer.ts';
import { embeddingsReply } from './replies/embeddings.ts';
import { chatFormat, completionFormat, type ReplyFormat } from './replies/format.ts';
import { readJsonBody } from './requests/body.ts';
import { parseChat } from './requests/chat.ts';
import { parseCompletion } from './requests/completion.ts';
import { parseEmbedding } from './requests/embedding.ts';
import type { Generation } from './requests/fields.ts';

export interface ApiOptions extends Access {
  engine: EngineApi;
  models: OfferedModels;
  /** How to load whichever model a request names. */
  load?: Omit<ModelChoice, 'path'>;
  /** Without one, its prompts stay off the disk. */
  owner?: AnswerOptions['owner'];
  onEvent?: AnswerOptions['onEvent'];
}

const PROMPT_FIELDS: Record<string, string> = {
  '/v1/chat/completions': 'messages',
  '/v1/completions': 'prompt',
  '/v1/embeddings': 'input',
};

export function createRoutes(options: ApiOptions): Hono {
  const { engine, models, load, owner, onEvent } = options;

  async function answer(context: Context, generation: Generation, format: ReplyFormat): Promise<Response> {
    const { name, path } = await models.find(generation.model, 'chat');
    const { signal } = context.req.raw;
    const choice = { ...load, path };
    await refuseHopelessPrompt(engine, choice, generation.request);
    const reply: Reply = {
      model: name,
      format,
      async generate(listener) {
        const tellBoth = (event: AnswerEvent): void => [listener, onEvent].forEach((tell) => tell?.(event));
        const summary = await engine.answer(choice, generation.request, { signal, owner, onEvent: tellBoth });
        // Half an answer must not pass for a whole one.
        if (summary.stopReason === 'stopped') throw new ApiError(503, 'cancelled', 'The answer was stopped.');
        return summary;
      },
    };
    return generation.stream ? replyStreamed(context, reply, generation.streamUsage) : replyWhole(context, reply);
  }

  return new Hono({ strict: false })
    .use(refuseStrangers(options), cors({ origin: options.origins }), requireKey(options))
    .get('/v1/models', async (context) => context.json({ object: 'list', data: (await models.list()).map(describe) }))
    .get('/v1/models/:name{.+}', async (context) =>
      context.json(describe(await models.find(context.req.param('name')))),
    )
    .post('/v1/chat/completions', async (context) => {
      const chat = parseChat(await readJsonBody(context.req.raw));
      return answer(context, chat, chatFormat);
    })
    .post('/v1/completions', async (context) => {
      const completion = parseCompletion(await readJsonBody(context.req.raw));
      return answer(context, completion, completionFormat);
    })
    .post('/v1/embeddings', async (context) => {
      const request = parseEmbedding(await readJsonBody(context.req.raw));
      const { name, path } = await models.find(request.model, 'embedding');
      const embedded = await engine.embed({ ...load, path }, request.input, {
        signal: context.req.raw.signal,
        onEvent,
      });
      return context.json(embeddingsReply(name, request, embedded));
    })
    .notFound(({ req }) => {
      throw new ApiError(404, 'unknown_url', `Headroom has no route for ${req.method} ${req.path}.`);
    })
    .onError((error, context) => {
      const { body, status } = toApiError(error, PROMPT_FIELDS[context.req.path]);
      return context.json(body, status, status === 429 ? { 'Retry-After': '1' } : {});
    });
}

function describe({ name, kind }: OfferedModel): object {
  return { id: name, object: 'model', created: 0, owned_by: 'headroom', type: kind };
}
