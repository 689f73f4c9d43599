import type { Tool } from '../../protocol/request.ts';

/** A message as chat templates take it. */
export interface TemplateMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
  [field: string]: unknown;
}

/** Renders messages, or gives undefined where the template rejects them. */
export type TryRender<T> = (messages: TemplateMessage[]) => T | undefined;

export interface SystemRules {
  takesSystem: boolean;
  /** Some templates, such as gpt-oss's, pass over every system message but one. */
  takesSeveralSystems: boolean;
}

const PROBE = 'PROBE_TEXT';

export function showsAll(render: TryRender<string>, roles: TemplateMessage['role'][]): boolean {
  const messages = roles.map((role, index) => ({ role, content: PROBE + index }));
  const prompt = render(messages);
  return messages.every(({ content }) => prompt?.includes(content));
}

export const findSystemRules = (render: TryRender<string>): SystemRules => ({
  takesSystem: showsAll(render, ['system', 'user']),
  takesSeveralSystems: showsAll(render, ['system', 'system', 'user', 'assistant', 'system', 'user']),
});

/** Renders the messages as they are or, for a template that would reject or lose some, joined into strict turns. */
export function renderJoining<T>(messages: TemplateMessage[], rules: SystemRules, render: TryRender<T>): T | undefined {
  const isShown = ({ role }: TemplateMessage, index: number): boolean =>
    role !== 'system' || (index === 0 ? rules.takesSystem : rules.takesSeveralSystems);
  return (
    (messages.every(isShown) ? render(messages) : undefined) ??
    render(alternate(messages, rules.takesSystem)) ??
    render(alternate(messages, false))
  );
}

/** At most one system message, at the start, and then the user and the assistant in turns. */
function alternate(messages: TemplateMessage[], takesSystem: boolean): TemplateMessage[] {
  const joined: TemplateMessage[] = [];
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

export function withSystemText(messages: TemplateMessage[], text: string): TemplateMessage[] {
  const [first, ...rest] = messages;
  if (first?.role !== 'system') return [{ role: 'system', content: text }, ...messages];
  return [{ ...first, content: `${first.content}\n\n${text}` }, ...rest];
}

export function describeTools(tools: Tool[]): object[] {
  return tools.map(({ name, description = '', parameters = { type: 'object', properties: {} } }) => ({
    type: 'function',
    function: { name, description, parameters },
  }));
}

/** The two names by which templates turn reasoning on and off. */
export function reasoningSwitches(reasoning: boolean | undefined): Record<string, unknown> {
  return reasoning === undefined ? {} : { enable_thinking: reasoning, thinking: reasoning };
}

export const REJECTED_MESSAGES = "This model's chat template doesn't accept these messages.";
export const UNUSABLE_TEMPLATE = "The model's chat template can't be used, so it gets a general one.";
