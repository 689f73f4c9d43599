import { Template } from '@huggingface/jinja';
import { fallbackTemplate } from '../chat/fallback.ts';
import {
  findSystemRules,
  renderJoining,
  showsAll,
  type SystemRules,
  type TemplateMessage,
  UNUSABLE_TEMPLATE,
} from '../chat/template-messages.ts';

export interface Renderer {
  render(variables: Record<string, unknown>): string;
}

export interface TemplateSource {
  /** The model's own Jinja template, if it has one. */
  text: string | undefined;
  bosText: string;
  eosText: string;
  knowsChatMl: boolean;
  /** llama.cpp's Jinja, which newer engines have. Each of the two runs a few templates that the other can't. */
  EngineRenderer?: new (text: string) => Renderer;
}

/** A model's chat template. One that is missing or broken gives way to ChatML, or to a plain transcript. */
export class ChatTemplate {
  readonly text: string;
  readonly #source: TemplateSource;
  readonly #template: Renderer;
  readonly #rules: SystemRules;

  constructor(source: TemplateSource) {
    this.#source = source;
    const own = source.text === undefined ? undefined : compile(source.text, source);
    this.text = own && source.text ? source.text : fallbackTemplate(source.knowsChatMl);
    this.#template = own ?? new Template(this.text);
    this.#rules = findSystemRules((messages) => tryRender(this.#template, source, messages));
  }

  /** The prompt for the next answer, or undefined where the template rejects these messages. */
  render(messages: TemplateMessage[], variables: Record<string, unknown> = {}): string | undefined {
    return renderJoining(messages, this.#rules, (attempt) =>
      tryRender(this.#template, this.#source, attempt, variables),
    );
  }
}

function compile(text: string, source: TemplateSource): Renderer | undefined {
  for (const Jinja of [Template, source.EngineRenderer]) {
    try {
      const template = Jinja && new Jinja(text);
      if (template && showsAll((messages) => tryRender(template, source, messages), ['user'])) return template;
    } catch {
      continue;
    }
  }
  console.error(UNUSABLE_TEMPLATE);
  return undefined;
}

function tryRender(
  template: Renderer,
  source: TemplateSource,
  messages: TemplateMessage[],
  variables = {},
): string | undefined {
  try {
    return template.render({
      messages,
      add_generation_prompt: true,
      bos_token: source.bosText,
      eos_token: source.eosText,
      ...variables,
    });
  } catch {
    return undefined;
  }
}
