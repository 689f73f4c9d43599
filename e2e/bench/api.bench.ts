// One client and four through `headroom serve`, against llama-server on the same libraries. Usage: api [ROUNDS] [ROW ...]
import { compareWithServer } from './support/against-server.ts';
import { casesOf, ROWS } from './support/rows.ts';

const [rounds = 5, ...names] = process.argv.slice(2);
const onOneDevice = Object.fromEntries(Object.entries(ROWS).filter(([name]) => !name.startsWith('small-')));
await compareWithServer(casesOf(onOneDevice, names), Number(rounds));
