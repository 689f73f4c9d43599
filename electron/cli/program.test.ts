import { expect, it } from 'vitest';
import { Program } from './program.ts';

function parse(...args) {
  const program = new Program().exitOverride().configureOutput({ writeErr() {} });
  const ask = program.command('ask').arguments('<model> <prompt>').option('--threads <N>');
  program.parse(['ask', ...args], { from: 'user' });
  return [...ask.args, ask.opts().threads];
}

it.each(['- Nile\n- Amazon', '-5 plus 3?', '--- notes ---', '-v means what?'])('takes %j for text', (text) => {
  expect(parse('m', text, '--threads', '1')).toEqual(['m', text, '1']);
  expect(parse('--threads', '1', 'm', text)).toEqual(['m', text, '1']);
});

it('takes a lone word for a flag, unless it follows --', () => {
  expect(() => parse('m', '--thread')).toThrow('Did you mean --threads?');
  expect(() => parse('m', '- text', '--thread=1')).toThrow('unknown option');
  expect(parse('m', '--', '--thread')).toEqual(['m', '--thread', undefined]);
});
