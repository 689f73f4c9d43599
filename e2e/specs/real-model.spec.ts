import { expect } from '@playwright/test';
import { test } from '../support/app.ts';
import { need } from '../support/need.ts';
import { realChatModel } from '../support/real-models.ts';

test('a real model answers a factual question, and remembers the turn before', async ({ launch }) => {
  const model = await need(test, realChatModel());
  const app = await launch();
  await app.useModel(model);
  await app.button('Chat settings').click();
  await app.page.getByRole('textbox', { name: 'Temperature' }).fill('0');
  await app.button('Done').click();

  await expect(await app.ask('What is the capital of France?')).toContainText('Paris');
  await expect(await app.ask('What language do they speak there?')).toContainText('French');
});
