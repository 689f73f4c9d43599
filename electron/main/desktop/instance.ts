import { join } from 'node:path';
import { app } from 'electron';
import { findModelArgument } from './model-argument.ts';

/** The system asks for the window, perhaps with a model to open in it. */
type OpenListener = (modelPath: string | null) => void;

let waitingModel: string | null = null;
let listener: OpenListener = (modelPath) => {
  waitingModel = modelPath ?? waitingModel;
};

/**
 * Becomes the one window of this data folder, or hands the command line's model to the one there is and returns false.
 * Call it before the app is ready: macOS reports a double-clicked file that early.
 */
export function claimDesktop(home: string): boolean {
  app.setPath('userData', join(home, 'window'));
  waitingModel = findModelArgument(process.argv, process.cwd());
  if (!app.requestSingleInstanceLock({ modelPath: waitingModel })) return false;

  app.on('second-instance', (_event, _argv, _cwd, request) => {
    listener((request as { modelPath?: string } | null)?.modelPath ?? null);
  });
  app.on('open-file', (event, path) => {
    event.preventDefault();
    listener(path);
  });
  // `npm start` holds a channel open, so that the window goes when it does, however it is ended.
  process.on('disconnect', () => app.quit());
  return true;
}

export function onOpenRequest(next: OpenListener): void {
  listener = next;
  if (waitingModel) next(waitingModel);
  waitingModel = null;
}
