import { hasDisplay, sandboxCure } from '../../electron/cli/window-program.ts';
import { run } from '../lib/run.js';
import { prepareApp } from '../prepare.ts';

if (!hasDisplay()) {
  throw new Error(
    'There is no display to open a window on. The same job works in the terminal:\n\n' +
      '  npm run -s cli -- ask path/to/model.gguf "Name three rivers."\n',
  );
}

const { executablePath, args } = await prepareApp();
process.exitCode = await run(executablePath, [...args, ...process.argv.slice(2)], {
  cwd: process.env.INIT_CWD,
  env: {
    // The Node in Electron 41 still calls SQLite experimental.
    NODE_NO_WARNINGS: '1',
    ...process.env,
    // Editors built on Electron leave this set in their terminals, and it would turn the app into plain Node.
    ELECTRON_RUN_AS_NODE: undefined,
  },
  // The app quits when the channel closes.
  stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
});

const cure = process.exitCode !== 0 && sandboxCure(executablePath);
if (cure) console.error(`\n${cure}`);
