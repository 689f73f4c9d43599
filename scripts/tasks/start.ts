import { hasDisplay } from '../lib/display.ts';
import { run } from '../lib/run.js';
import { prepareApp } from '../prepare.ts';

if (!hasDisplay()) {
  throw new Error(
    'There is no display to open a window on. The same job works in the terminal:\n\n' +
      '  npm run -s cli -- ask path/to/model.gguf "Name three rivers."\n',
  );
}

const { executablePath, args } = await prepareApp();
process.exitCode = await run(executablePath, [...args, ...process.argv.slice(2)], { cwd: process.env.INIT_CWD });
