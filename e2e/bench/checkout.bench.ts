// One client through `headroom serve`, against another checkout of Headroom. Usage: checkout FOLDER [ROUNDS] [ROW ...]
import { compareWithCheckout } from './support/against-checkout.ts';
import { casesOf, ROWS } from './support/rows.ts';

const [folder, rounds = 5, ...names] = process.argv.slice(2);
if (folder) await compareWithCheckout(casesOf(ROWS, names), folder, Number(rounds));
else console.log('Skipped: name the folder of another checkout, in which "npm run cli -- --version" has run.');
