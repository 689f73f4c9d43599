import { expect, it } from 'vitest';
import { Drafter } from './drafting.ts';

/** The time to say `answer`, in plain steps, where each drafted token adds `draftCost` of one. */
function timeToSay(prompt, answer, draftCost) {
  const drafter = new Drafter(prompt);
  let time = 0;
  for (let said = 0; said < answer.length;) {
    const draft = drafter.draft(Infinity);
    let accepted = 0;
    while (accepted < draft.length && draft[accepted] === answer[said + accepted]) accepted++;
    for (const token of answer.slice(said, (said += accepted + 1))) drafter.push(token);
    const ms = 1 + draft.length * draftCost;
    drafter.recordStep({ drafted: draft.length, accepted, ms });
    time += ms;
  }
  return time;
}

const count = (length) => Array.from({ length }, (_, index) => index);

it('takes several tokens a step through an edited copy of the prompt', () => {
  const edited = count(400).map((token) => (token % 50 === 49 ? -token : token));
  expect(timeToSay(count(400), edited, 0.1)).toBeLessThan(400 / 2.5);
});

it('loses under 3% where every draft is wrong and costs as much as its tokens', () => {
  const misleading = count(1000).map((index) => (index % 4 === 3 ? index : index % 4));
  expect(timeToSay([], misleading, 1)).toBeLessThan(1030);
});
