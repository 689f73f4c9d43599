import * as z from 'zod';
import type { Diagnosis } from './crashes.ts';
import type { PlanView } from './plan.ts';

export const modelRefSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('local'), path: z.string(), name: z.string() }),
  z.object({ kind: z.literal('remote'), serverId: z.string(), modelId: z.string(), name: z.string() }),
]);
export type ModelRef = z.infer<typeof modelRefSchema>;

/** An absent value means what the model's file recommends, else Headroom's default. */
export const samplingSchema = z.object({
  temperature: z.number().min(0).max(5).optional(),
  topP: z.number().min(0).max(1).optional(),
  topK: z.int().min(0).optional(),
  minP: z.number().min(0).max(1).optional(),
  repeatPenalty: z.number().positive().max(5).optional(),
  frequencyPenalty: z.number().min(-2).max(2).optional(),
  presencePenalty: z.number().min(-2).max(2).optional(),
  seed: z.int().optional(),
});
export type Sampling = z.infer<typeof samplingSchema>;

export interface AnswerPart {
  kind: 'text' | 'reasoning';
  text: string;
}

export interface ToolCall {
  name: string;
  arguments: unknown;
}

export type Turn =
  | { role: 'system' | 'user'; text: string }
  | { role: 'assistant'; parts: AnswerPart[]; toolCalls?: (ToolCall & { result: string })[] };

export interface Tool {
  name: string;
  description?: string;
  parameters?: object;
}

export interface AnswerRequest {
  /** A chat for the model's template, or bare text to go on from. */
  prompt: Turn[] | string;
  /** The start of the answer, to be continued. Only new text is sent back. */
  answerSoFar?: AnswerPart[];
  sampling?: Sampling;
  maxTokens?: number;
  stop?: string[];
  /** Absent means the model's own default. */
  reasoning?: boolean;
  /** `{}` asks for any JSON object. */
  jsonSchema?: object;
  tools?: Tool[];
  /** With `required`, the answer is a call to one of `tools`. */
  toolChoice?: 'auto' | 'required';
  /** What to do with a prompt that outgrows the largest context. The default drops the oldest turns. */
  overflow?: 'drop-oldest' | 'refuse';
}

export interface ContextUse {
  promptTokens: number;
  contextSize: number;
  /** How many of the oldest turns, system turns aside, the model no longer sees. */
  droppedTurns: number;
  /** Whether even the newest question had to be shortened. */
  questionCut: boolean;
}

export type StopReason = 'end' | 'length' | 'stopped' | 'tool-calls';

export interface AnswerSummary {
  stopReason: StopReason;
  /** Of the whole answer, across crashes. */
  tokens: number;
  promptTokens: number;
  /** Prompt tokens that were already evaluated. */
  cachedPromptTokens: number;
  tokensPerSecond: number;
  promptTokensPerSecond: number;
  peakRssMiB: number;
  toolCalls: ToolCall[];
}

export type AnswerEvent =
  | { type: 'plan'; plan: PlanView }
  | { type: 'started'; pid: number }
  | { type: 'loading'; ratio: number }
  | { type: 'context'; use: ContextUse }
  | { type: 'reading'; ratio: number }
  | { type: 'part'; part: AnswerPart }
  /** `action` says what Headroom does next; null where it gives up. */
  | { type: 'crash'; reportId: string; diagnosis: Diagnosis; action: string | null };

export interface AnswerOptions {
  /** Aborting ends the answer with the stop reason `stopped`. */
  signal?: AbortSignal;
  onEvent?: (event: AnswerEvent) => void;
}

/** Streams an answer from a local or remote model. It rejects with a `HeadroomError`. */
export type Answerer = (model: ModelRef, request: AnswerRequest, options?: AnswerOptions) => Promise<AnswerSummary>;

/** Adds a streamed piece to an answer, joining it to the last part where that is of the same kind. */
export function appendPart(parts: readonly AnswerPart[], piece: AnswerPart): AnswerPart[] {
  const last = parts.at(-1);
  if (last?.kind !== piece.kind) return [...parts, piece];
  return [...parts.slice(0, -1), { kind: last.kind, text: last.text + piece.text }];
}
