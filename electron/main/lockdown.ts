import { app } from 'electron';

/** Keeps every page where it is, without permissions, and Chromium off the network. Call before the app is ready. */
export function lockDown(): void {
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-frame-navigate', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  });

  app.on('session-created', (session) => {
    session.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
    session.setPermissionCheckHandler(() => false);
    // Except on macOS, which has a spell checker of its own, each language is a download from Google.
    if (process.platform !== 'darwin') session.setSpellCheckerLanguages([]);
  });
}
