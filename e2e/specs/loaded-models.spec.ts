import { expect } from '@playwright/test';
import { test } from '../support/app.ts';
import { knownTextModel } from '../support/known-text.ts';

test('the Models page lists what is loaded, with its memory, and unloads one', async ({ launch }) => {
  const app = await launch();
  const badge = app.page.getByTestId('plan-badge');
  for (const name of ['lakes', 'rivers']) {
    await app.useModel(await knownTextModel(`Of ${name}.`, { name }));
    await app.send('Tell me.');
    await expect(app.answers.last()).toContainText(`Of ${name}.`);
  }
  const shownPlan = await badge.textContent();

  await app.button('Models').click();
  const loaded = app.page.getByRole('region', { name: 'Loaded' });
  await expect(loaded.getByRole('listitem')).toHaveText([/lakes.*MB of RAM/, /rivers.*MB of RAM/]);
  expect(await app.accessibilityFaults()).toEqual([]);

  await loaded.getByRole('listitem', { name: 'lakes' }).getByRole('button', { name: 'Unload' }).click();
  await expect(loaded.getByRole('listitem')).toHaveText([/rivers/]);
  await app.page.getByRole('group', { name: 'rivers' }).getByRole('button', { name: 'Chat' }).click();
  await expect(badge).toHaveText(shownPlan);

  await app.button('Models').click();
  await loaded.getByRole('button', { name: 'Unload' }).click();
  await expect(loaded).toBeHidden();
});
