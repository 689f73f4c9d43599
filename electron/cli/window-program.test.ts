import { expect, it } from 'vitest';
import { helperCure } from './window-program.ts';

it("finds nothing to cure where Chromium's helper runs as root, as the .deb's does", () => {
  expect(helperCure('/usr/lib/headroom/chrome-sandbox', true)).toBeNull();
});

it('gives a command that is safe to paste', () => {
  expect(helperCure("/home/o'neil/$x/chrome-sandbox", false)).toContain(
    String.raw`sudo chown root:root '/home/o'\''neil/$x/chrome-sandbox' && sudo chmod 4755`,
  );
});

it.each([true, false])('asks for a path without spaces, from which alone the helper starts', (runsAsRoot) => {
  expect(helperCure('/home/ann/my apps/chrome-sandbox', runsAsRoot)).toContain('no space in its path');
});
