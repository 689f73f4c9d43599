import { expect, it } from 'vitest';
import { macOptions } from './mac.ts';

const NODE = 'Headroom.app/Contents/Resources/core/node';
const secrets = {
  APPLE_SIGNING_IDENTITY: 'Developer ID Application',
  APPLE_ID: 'id',
  APPLE_APP_PASSWORD: 'p',
  APPLE_TEAM_ID: 't',
};

it('signs ad hoc and asks for no notarisation when the secrets are empty', () => {
  const { osxSign, osxNotarize } = macOptions({ APPLE_SIGNING_IDENTITY: '', APPLE_ID: '' });
  expect(osxSign.identity).toBe('-');
  expect(osxSign.optionsForFile('Headroom.app').hardenedRuntime).toBe(false);
  expect(osxNotarize).toBeUndefined();
});

it('keeps the hardened runtime and notarises with the secrets', () => {
  const { osxSign, osxNotarize } = macOptions(secrets);
  expect(osxSign.optionsForFile('Headroom.app')).toEqual({});
  expect(osxNotarize).toEqual({ appleId: 'id', appleIdPassword: 'p', teamId: 't' });
});

it.each([{}, secrets])('lets Node run the code that it compiles', (env) => {
  expect(macOptions(env).osxSign.optionsForFile(NODE).entitlements).toContain('com.apple.security.cs.allow-jit');
});
