import { expect, it } from 'vitest';
import { readCrashes, removeUserNames, writeReport } from './report-file.ts';

const person = { homeFolder: '/srv/people/ann', userName: 'ann' };
const facts = { platform: 'linux', backend: 'cpu', phase: 'load', exitCode: 1, signal: null, log: 'bad magic' };

it.each([
  ['/home/bo/m.gguf', '/home/<user>/m.gguf'],
  ["from '/Users/Zoë O'Neil/m.gguf' failed", "from '/Users/<user>/m.gguf' failed"],
  [String.raw`C:\Users\Jo Ann Lee\m.gguf`, String.raw`C:\Users\<user>\m.gguf`],
  [String.raw`"c:\\users\\JOANNL~1\\m.gguf"`, String.raw`"c:\\users\\<user>\\m.gguf"`],
  ['file:///C:/Users/Jo%20Lee/host.js:1:2', 'file:///C:/Users/<user>/host.js:1:2'],
  ['/run/media/bo/disk/m.gguf', '/run/media/<user>/disk/m.gguf'],
  ['cwd is /home/bo\nnext line', 'cwd is /home/<user>\nnext line'],
  ['/srv/people/ann/m.gguf', '~/m.gguf'],
  ['/srv/people/anna/m.gguf', '/srv/people/anna/m.gguf'],
  [String.raw`D:\Ann\models\annual.gguf`, String.raw`D:\<user>\models\annual.gguf`],
  ['cannot plan /usr/lib/libvulkan.so', 'cannot plan /usr/lib/libvulkan.so'],
])('turns %j into %j', (text, redacted) => {
  expect(removeUserNames(text, person)).toBe(redacted);
});

it('removes names from every field of a report, which reads back as the same crash', () => {
  const text = writeReport({ lastWord: 'No /home/bo/m.gguf', attempts: [{ facts }] }, person);
  expect(text).not.toContain('/bo/');
  expect(readCrashes(text)).toEqual([facts]);
});

it('takes only the facts from a file, whatever their letter case', () => {
  const text = JSON.stringify({ ...facts, backend: ' CPU', phase: 'Load', cause: 'unknown', knownFix: 'none' });
  expect(readCrashes(text)).toEqual([facts]);
});

it.each(['', '{"platform": "linux"', '[]', 'null', '{"attempts": [{}]}'])('refuses %j as no crash report', (text) => {
  expect(() => readCrashes(text)).toThrow('not a crash report');
});
