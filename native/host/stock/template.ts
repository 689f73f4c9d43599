import { Template } from '@huggingface/jinja';

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
  [field: string]: unknown;
}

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

const CHAT_ML =
  '{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}' +
  '{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}';

const TRANSCRIPT =
  '{% for m in messages %}{{ m.role | capitalize }}: {{ m.content }}\n\n{% endfor %}' +
  '{% if add_generation_prompt %}Assistant:{% endif %}';

const PROBE = 'PROBE_TEXT';

/** A model's chat template. One that is missing or broken gives way to ChatML, or to a plain transcript. */
export class ChatTemplate {
  readonly text: string;
  readonly #source: TemplateSource;
  readonly #template: Renderer;
  readonly #takesSystem: boolean;
  /** Some templates, such as gpt-oss's, pass over every system message but one. */
  readonly #takesSeveralSystems: boolean;

  constructor(source: TemplateSource) {
    this.#source = source;
    const own = source.text === undefined ? undefined : compile(source.text, source);
    this.text = own && source.text ? source.text : source.knowsChatMl ? CHAT_ML : TRANSCRIPT;
    this.#template = own ?? new Template(this.text);
    this.#takesSystem = this.#showsAll(['system', 'user']);
    this.#takesSeveralSystems = this.#showsAll(['system', 'system', 'user', 'assistant', 'system', 'user']);
  }

  /** A base model ends no turn, but goes on to write the next. */
  get stopStrings(): string[] {
    return this.text === TRANSCRIPT ? ['\n\nUser:', '\nUser:'] : [];
  }

  /** The prompt for the next answer, or undefined where the template rejects these messages. */
  render(messages: Message[], variables: Record<string, unknown> = {}): string | undefined {
    const isShown = ({ role }: Message, index: number): boolean =>
      role !== 'system' || (index === 0 ? this.#takesSystem : this.#takesSeveralSystems);
    const joined = [alternate(messages, this.#takesSystem), alternate(messages, false)];
    const attempts = messages.every(isShown) ? [messages, ...joined] : joined;
    for (const attempt of attempts) {
      const prompt = tryRender(this.#template, this.#source, attempt, variables);
      if (prompt !== undefined) return prompt;
    }
    return undefined;
  }

  #showsAll(roles: Message['role'][]): boolean {
    const messages = roles.map((role, index) => ({ role, content: PROBE + index }));
    const prompt = tryRender(this.#template, this.#source, messages);
    return messages.every(({ content }) => prompt?.includes(content));
  }
}

function compile(text: string, source: TemplateSource): Renderer | undefined {
  for (const Jinja of [Template, source.EngineRenderer]) {
    try {
      const template = Jinja && new Jinja(text);
      if (template && tryRender(template, source, [{ role: 'user', content: PROBE }])?.includes(PROBE)) return template;
    } catch {
      continue;
    }
  }
  console.error("The model's chat template can't be used, so it gets a general one.");
  return undefined;
}

function tryRender(
  template: Renderer,
  source: TemplateSource,
  messages: Message[],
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

/** For strict templates: at most one system message, at the start, and then the user and the assistant in turns. */
function alternate(messages: Message[], takesSystem: boolean): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const staysSystem = takesSystem && joined.every(({ role }) => role === 'system');
    const role = message.role === 'system' && !staysSystem ? 'user' : message.role;
    const last = joined.at(-1);
    if (role === 'assistant' && (!last || last.role === 'system')) joined.push({ role: 'user', content: '' });
    if (last?.role === role && role !== 'tool' && !message.tool_calls) last.content += `\n\n${message.content}`;
    else joined.push({ ...message, role });
  }
  return joined;
}
