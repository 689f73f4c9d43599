import type { AnswerRequest } from '../../protocol/request.ts';
import { TAUGHT_CALL } from '../chat/fallback.ts';
import { describeTools } from '../chat/template-messages.ts';
import type { Applied } from './addon.ts';
import type { Model } from './model.ts';

const OPENING = '<|assistant|>';

/** No model reads this template. llama.cpp derives from it the parser and grammar of the form that a model is taught. */
function standInTemplate(reasoning: { start: string; end: string } | undefined): string {
  const text = (literal: string): string => `{{ ${JSON.stringify(literal)} }}`;
  const { before, between, after } = TAUGHT_CALL;
  const thought =
    reasoning &&
    `{% if m.reasoning_content %}${text(reasoning.start)}{{ m.reasoning_content }}${text(reasoning.end)}{% endif %}`;
  const call = `${text(before)}{{ c.function.name }}${text(between)}{{ c.function.arguments | tojson }}${text(after)}`;
  return (
    `{{ tools | tojson if tools }}{% for m in messages %}<|{{ m.role }}|>${thought ?? ''}{{ m.content or '' }}` +
    `{% for c in m.tool_calls or [] %}${call}{% endfor %}<|end|>{% endfor %}{% if add_generation_prompt %}${OPENING}{% endif %}`
  );
}

/** Gives `own`, which has the model's prompt, a format for the request's tools or schema that its template lacks. */
export function withStandIn({ tasks, template }: Model, own: Applied, request: AnswerRequest): Applied {
  const { reasoningTags } = template;
  const standIn = tasks.core.openTemplate(standInTemplate(reasoningTags)).apply({
    messages: [{ role: 'user', content: '' }],
    ...(request.tools?.length && { tools: describeTools(request.tools), tool_choice: request.toolChoice }),
    parallel_tool_calls: request.parallelToolCalls,
    json_schema: request.jsonSchema,
  });
  const thoughtAt = reasoningTags?.start ? own.generation_prompt.indexOf(reasoningTags.start) : -1;
  const said = request.answerSoFar?.map(({ text }) => text).join('') ?? '';
  return {
    ...standIn,
    prompt: own.prompt,
    stop: own.stop,
    generation_prompt: OPENING + (thoughtAt >= 0 ? own.generation_prompt.slice(thoughtAt) : said),
  };
}
