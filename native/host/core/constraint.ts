import { unescaped } from '../chat/vocabulary.ts';
import type { Applied, CoreAddon } from './addon.ts';
import { eitherParser, withoutText } from './parser-tree.ts';
import type { SchemaGaps } from './schema-gaps.ts';

/** What holds an answer to its form. */
export interface Constraint {
  /** In the fields of llama-server's `/completion`. */
  grammarSettings: object;
  /** The end of the prompt, where the grammar covers that too. */
  lead: string;
}

export const FREE: Constraint = { grammarSettings: {}, lead: '' };

/** The forms that an answer may take: text with calls where the model chooses, calls alone, and JSON. */
export interface Forms {
  free?: Applied;
  forced?: Applied;
  json?: Applied;
}

export function constraintOf(addon: CoreAddon, { free, forced, json }: Forms, gaps: SchemaGaps): Constraint {
  const grammarOf = (parser: string, isLazy: boolean): string => unescaped(gaps.fill(addon.grammarOf(parser, isLazy)));
  const strict = forced ?? json;
  if (strict) {
    const parsers = [forced && withoutText(forced.chat_parser), json?.chat_parser].filter(
      (parser) => parser !== undefined,
    );
    return {
      grammarSettings: { grammar: grammarOf(parsers.reduce(eitherParser), false) },
      lead: unescaped(strict.generation_prompt),
    };
  }
  // Calls that are bare JSON have no marker to wake a grammar.
  if (!free?.grammar) return FREE;
  const grammarSettings = {
    grammar: grammarOf(free.chat_parser, true),
    grammar_lazy: true,
    grammar_triggers: free.grammar_triggers,
    preserved_tokens: free.grammar_triggers.map(({ value }) => value),
    // With these, a call that is only thought about wakes no grammar.
    generation_prompt: unescaped(free.generation_prompt),
    reasoning_budget_start_tag: free.reasoning_budget_start_tag,
    reasoning_budget_end_tags: free.reasoning_budget_end_tags,
  };
  return { grammarSettings, lead: '' };
}
