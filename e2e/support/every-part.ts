import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Part, PicturePart } from '../../electron/contract/answer.ts';
import { tempFolder } from './cli.ts';

/** A blue square, 96 pixels wide. */
export const PICTURE: PicturePart = {
  kind: 'picture',
  mediaType: 'image/png',
  base64:
    'iVBORw0KGgoAAAANSUhEUgAAAGAAAABgAQMAAADYVuV7AAAAA1BMVEVGgshPZ3zjAAAAEklEQVR42mNgGAWjYBSMguEJAATgAAH4jcwqAAAAAElFTkSuQmCC',
};

export const QUESTION_PARTS: Part[] = [PICTURE, { kind: 'text', text: 'Where is it warm?' }];

/** Two steps with calls, the second under an id that the first has used, and then the text. */
export const ANSWER_PARTS: Part[] = [
  { kind: 'reasoning', text: 'Look both up.' },
  { kind: 'tool-call', id: 'a', name: 'get_weather', arguments: '{"place":"Old town\\nZ\\u00fcrich"}' },
  { kind: 'tool-call', id: 'b', name: 'get_weather', arguments: '{"place":"Cairo"}' },
  { kind: 'tool-result', callId: 'b', text: '<b>Scorching</b> ```' },
  { kind: 'tool-result', callId: 'a', text: 'Sleet' },
  { kind: 'tool-call', id: 'a', name: 'get_time', arguments: '{}' },
  { kind: 'tool-result', callId: 'a', text: 'Noon' },
  { kind: 'text', text: 'In Egypt.' },
];

/** Writes an archive of one chat, which by default holds every kind of part. */
export function archiveWith({ question = QUESTION_PARTS, answer = ANSWER_PARTS, status = 'done' } = {}): string {
  const times = { createdAtMs: 1_714_564_800_000 };
  const shared = { ...times, details: {}, attachments: [] };
  const chat = {
    id: 'warm',
    title: 'Warm places',
    pinned: false,
    ...times,
    updatedAtMs: times.createdAtMs,
    settings: { systemPrompt: '', sampling: {} },
    draft: '',
    draftAttachments: [],
    shownMessageId: 'answer',
    messages: [
      { id: 'question', parentId: null, role: 'user', status: 'done', parts: question, ...shared },
      { id: 'answer', parentId: 'question', role: 'assistant', status, parts: answer, ...shared },
    ],
  };
  const path = join(tempFolder(), 'headroom-chats.json');
  writeFileSync(path, JSON.stringify({ format: 'headroom-chats', version: 2, chats: [chat] }));
  return path;
}
