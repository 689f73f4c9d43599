import { ALL_TARGETS, build } from '../build/index.ts';

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !ALL_TARGETS.some((target) => target === name));
if (unknown) throw new Error(`There is no target "${unknown}". The targets are ${ALL_TARGETS.join(', ')}.`);

await build(ALL_TARGETS.filter((target) => asked.length === 0 || asked.includes(target)));
