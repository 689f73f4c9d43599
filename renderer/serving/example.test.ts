import { expect, it } from 'vitest';
import { exampleRequest } from './example.ts';

it.each([false, true])('keeps any model name inside the quoted body (Windows: %s)', (isWindows) => {
  const model = `it's ‘é’ $(x) "y"`;
  const example = exampleRequest({ url: 'http://127.0.0.1:1/v1', key: 'k', model }, isWindows);
  const body = /(?:-d|-Body) '([^'‘’]*)'/.exec(example)[1];
  expect(JSON.parse(body).model).toBe(model);
});
