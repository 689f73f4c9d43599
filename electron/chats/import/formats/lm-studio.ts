import * as z from 'zod';
import type { TextPart } from '../../../contract/answer.ts';
import { fingerprint, type ForeignMessage } from '../foreign-chat.ts';
import type { LeaveOut } from '../left-out.ts';
import { answered, flag, type Format, listOf, maybe, said, text, thought, time } from './fields.ts';

const contentSchema = listOf(z.object({ type: text, text, fileType: text, isStructural: flag }));

const versionSchema = z.object({
  role: text,
  content: contentSchema,
  senderInfo: maybe(z.object({ senderName: text })),
  steps: listOf(z.object({ type: text, content: contentSchema, style: maybe(z.object({ type: text })) })),
});

const chatSchema = z.object({
  name: text,
  pinned: flag,
  createdAt: time,
  userLastMessagedAt: time,
  assistantLastMessagedAt: time,
  systemPrompt: text,
  lastUsedModel: maybe(z.object({ identifier: text })),
  perChatPredictionConfig: maybe(
    z.object({ fields: listOf(z.object({ key: z.literal('llm.prediction.systemPrompt'), value: text })) }),
  ),
  messages: z.array(z.object({ currentlySelected: maybe(z.int()), versions: z.array(versionSchema) })),
});

/** LM Studio keeps a list of turns with versions. Each turn follows the selected version of the one before. */
export const lmStudio: Format = {
  key: 'lm-studio',
  app: 'LM Studio',
  read(record, leaveOut) {
    const chat = chatSchema.safeParse(record).data;
    if (!chat || (chat.messages.length === 0 && !chat.createdAt)) return null;
    const messages: ForeignMessage[] = [];
    let selectedId: string | undefined;
    for (const [turn, { versions, currentlySelected = 0 }] of chat.messages.entries()) {
      const siblings = versions.map((version, index): ForeignMessage => {
        const parts = partsOf(version, leaveOut);
        const modelName = version.senderInfo?.senderName ?? chat.lastUsedModel?.identifier;
        return {
          id: fingerprint(turn, index, parts),
          parentId: selectedId,
          role: version.role ?? '',
          parts,
          modelName,
          hadMedia: version.content.some((piece) => piece.type === 'file'),
        };
      });
      messages.push(...siblings);
      selectedId = (siblings[currentlySelected] ?? siblings.at(-1))?.id ?? selectedId;
    }
    return {
      title: chat.name,
      pinned: chat.pinned,
      createdAtMs: chat.createdAt,
      updatedAtMs: chat.assistantLastMessagedAt ?? chat.userLastMessagedAt,
      systemPrompt: chat.perChatPredictionConfig?.fields[0]?.value || chat.systemPrompt,
      shownMessageId: selectedId,
      messages,
    };
  },
};

function partsOf({ role, content, steps }: z.infer<typeof versionSchema>, leaveOut: LeaveOut): TextPart[] {
  const blocks = [{ content, style: undefined }, ...steps.filter((step) => step.type === 'contentBlock')];
  return blocks.flatMap((block) => {
    for (const { type, fileType } of block.content) {
      if (type === 'file') leaveOut(fileType === 'image' ? 'media' : 'file');
      else if (type !== 'text') leaveOut('tool');
    }
    const words = block.content
      .map((piece) => (piece.type === 'text' && !piece.isStructural && piece.text) || '')
      .join('');
    if (block.style?.type === 'thinking') return thought(words);
    return role === 'assistant' ? answered(words) : said(words);
  });
}
