import * as z from 'zod';
import type { TextPart } from '../../../contract/answer.ts';
import type { ForeignMessage } from '../foreign-chat.ts';
import type { LeaveOut } from '../left-out.ts';
import { flag, type Format, id, listOf, maybe, said, text, thought, time } from './fields.ts';

const messageSchema = z.object({
  author: maybe(z.object({ role: text })),
  create_time: time,
  recipient: text,
  content: maybe(
    z.object({
      content_type: text,
      text,
      parts: listOf(z.union([z.string(), z.object({ text })])),
      thoughts: listOf(z.object({ summary: text, content: text })),
    }),
  ),
  metadata: maybe(
    z.object({
      model_slug: text,
      is_visually_hidden_from_conversation: flag,
      attachments: listOf(z.object({ mime_type: text })),
    }),
  ),
});
type ExportedMessage = z.infer<typeof messageSchema>;

const chatSchema = z.object({
  id,
  conversation_id: id,
  title: text,
  create_time: time,
  update_time: time,
  current_node: id,
  is_starred: flag,
  mapping: z.record(
    z.string(),
    maybe(z.object({ parent: id, children: listOf(z.string()), message: maybe(messageSchema) })),
  ),
});

/** Private-use characters enclose a citation or a widget: its kind, then its arguments. */
const MARKER = /( ?)\uE200([^\uE200\uE201]*)\uE201/g;
const LEFTOVERS = /[\uE200-\uE206]| ?【\d+(?::\d+)?†[^【】]*】/g;

export const chatGpt: Format = {
  key: 'chatgpt',
  app: 'ChatGPT',
  read(record, leaveOut) {
    const chat = chatSchema.safeParse(record).data;
    if (!chat) return null;
    const nodes = Object.entries(chat.mapping);
    const listedUnder = new Map(
      nodes.flatMap(([key, node]) => node?.children.map((child) => [child, key] as const) ?? []),
    );
    const messages = nodes.map(([key, node]): ForeignMessage => {
      const place = { id: key, parentId: node?.parent ?? listedUnder.get(key) };
      return { ...place, ...(node?.message ? convert(node.message, leaveOut) : { role: '', parts: [] }) };
    });
    // Other JSON has a "mapping" too.
    if (messages.length > 0 && !messages.some((message) => message.role) && !chat.create_time) return null;
    return {
      id: chat.conversation_id ?? chat.id,
      title: chat.title,
      pinned: chat.is_starred,
      createdAtMs: chat.create_time,
      updatedAtMs: chat.update_time,
      shownMessageId: chat.current_node,
      messages,
    };
  },
};

function convert(message: ExportedMessage, leaveOut: LeaveOut): Omit<ForeignMessage, 'id'> {
  const { author, create_time: createdAtMs, content, metadata } = message;
  const hasMedia = content?.content_type === 'multimodal_text' || Boolean(metadata?.attachments.length);
  return {
    role: author?.role ?? '',
    parts: partsOf(message, leaveOut),
    createdAtMs,
    modelName: metadata?.model_slug,
    hadMedia: hasMedia && !metadata?.is_visually_hidden_from_conversation,
  };
}

function partsOf({ author, recipient = 'all', content, metadata }: ExportedMessage, leaveOut: LeaveOut): TextPart[] {
  if (author?.role === 'tool' || recipient !== 'all') {
    leaveOut('tool');
    return [];
  }
  if (metadata?.is_visually_hidden_from_conversation) {
    if (author?.role !== 'system') leaveOut('hidden');
    return [];
  }
  if (!content) return [];
  const pieces = content.parts.map((part) => (typeof part === 'string' ? part : part.text));
  leaveOut('media', pieces.filter((piece) => piece === undefined).length);
  leaveOut('file', metadata?.attachments.filter((file) => !file.mime_type?.startsWith('image/')).length ?? 0);
  return [
    ...content.thoughts.map((step) => thought(step.content || step.summary)),
    ...pieces.map((piece) => said(withoutMarkers(piece ?? ''))),
    said(content.content_type === 'code' && content.text ? `\`\`\`\n${content.text}\n\`\`\`` : ''),
  ];
}

/** Citations point at search results that aren't kept. A marked name or link is part of its sentence, and stays. */
function withoutMarkers(words: string): string {
  const plain = words.replace(MARKER, (_, space: string, marker: string) => {
    const [kind, argument = ''] = marker.split('\uE202');
    const name = kind === 'entity' ? /^\[\s*"[^"]*",\s*"([^"]*)"/.exec(argument)?.[1] : kind === 'url' && argument;
    return name ? space + name : '';
  });
  return plain.replace(LEFTOVERS, '');
}
