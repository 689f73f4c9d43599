import { expect } from '@playwright/test';
import { test } from '../support/app.ts';
import { need } from '../support/need.ts';
import { realChatModel } from '../support/real-models.ts';

test('a real model answers a factual question, and remembers the turn before', async ({ launch }) => {
  const model = await need(test, realChatModel());
  const app = await launch();
  await app.useModel(model);
  await expect(await app.ask('My name is Ada. What is the capital of France?')).toContainText('Paris');
  await expect(await app.ask('What is my name?')).toContainText('Ada');
});
