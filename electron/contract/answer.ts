import * as z from 'zod';
import type { AnswerPart } from '../../native/protocol/message.ts';
import type { AnswerRequest, ContextUse, Sampling, StopReason } from '../../native/protocol/request.ts';
import type { Diagnosis } from './crashes.ts';
import type { PlanView } from './plan.ts';

export * from '../../native/protocol/message.ts';
export * from '../../native/protocol/request.ts';

export const modelRefSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('local'), path: z.string(), name: z.string() }),
  z.object({ kind: z.literal('remote'), serverId: z.string(), modelId: z.string(), name: z.string() }),
]);
export type ModelRef = z.infer<typeof modelRefSchema>;

export const samplingSchema = z.object({
  temperature: z.number().min(0).max(5).optional(),
  topP: z.number().min(0).max(1).optional(),
  topK: z.int().min(0).optional(),
  minP: z.number().min(0).max(1).optional(),
  repeatPenalty: z.number().positive().max(5).optional(),
  frequencyPenalty: z.number().min(-2).max(2).optional(),
  presencePenalty: z.number().min(-2).max(2).optional(),
  seed: z.int().optional(),
}) satisfies z.ZodType<Sampling>;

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
