import { expect } from '@playwright/test';
import { test } from '../support/app.ts';
import { archiveWith, PICTURE, QUESTION_PARTS } from '../support/every-part.ts';

test("an archive's pictures show, and its tool calls unfold as plain text with their results", async ({ launch }) => {
  const app = await launch();
  await app.drop(archiveWith({ question: [{ ...PICTURE, base64: 'AAAA' }, ...QUESTION_PARTS] }));
  await expect(app.page.getByRole('dialog')).toContainText('Imported 1 new chat');
  await app.page.keyboard.press('Escape');
  await app.page.getByText('Warm places').click();

  await expect(app.questions).toContainText('This picture is damaged.');
  await expect(app.questions.locator('img')).toHaveJSProperty('naturalWidth', 96);
  await expect(app.answers).toContainText('In Egypt.');
  await expect(app.answers).not.toContainText('Sleet');
  for (const call of await app.answers.getByRole('button', { name: 'Called' }).all()) await call.click();
  await expect(app.answers.getByRole('definition')).toHaveText([
    /Old town/,
    'Sleet',
    '{"place":"Cairo"}',
    '<b>Scorching</b> ```',
    '{}',
    'Noon',
  ]);
  expect(await app.accessibilityFaults()).toEqual([]);
});
