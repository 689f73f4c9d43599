// Launch to a painted message box, against an Electron window with one line of text. They take turns.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareApp } from '../../scripts/prepare.ts';
import { tempFolder } from '../support/cli.ts';
import { medianOfRounds, printHeading, printRow, times } from './support/figures.ts';
import { timeLaunch } from './support/launch-time.ts';

const ROUNDS = Number(process.argv[2] ?? 9);

const EMPTY_APP = {
  'package.json': JSON.stringify({ name: 'empty', main: 'main.js' }),
  'index.html': '<!doctype html><title>Empty</title><p>Empty</p>',
  'main.js': `
    const { app, BrowserWindow } = require('electron');
    app.setPath('userData', __dirname + '/data');
    app.whenReady().then(() => new BrowserWindow({ width: 1100, height: 760 }).loadFile('index.html'));`,
};

const headroom = await prepareApp();
const folder = tempFolder();
for (const [name, text] of Object.entries(EMPTY_APP)) writeFileSync(join(folder, name), text);
const empty = { ...headroom, args: headroom.args.with(0, folder) };
const home = tempFolder();

const round = async () => ({
  emptyMs: await timeLaunch(empty),
  headroomMs: await timeLaunch(headroom, { HEADROOM_HOME: home }),
});

const first = await round();
const later = await medianOfRounds(ROUNDS, round);
printHeading('Launch', 'Empty window, ms', 'Headroom, ms', 'Ratio (target 1.5× or less)');
for (const [name, { emptyMs, headroomMs }] of Object.entries({
  'The very first': first,
  [`Median of the next ${ROUNDS}`]: later,
})) {
  printRow(name, emptyMs, headroomMs, times(headroomMs / emptyMs));
}
