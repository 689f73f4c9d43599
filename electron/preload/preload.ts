import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { type Bridge, CONNECT_CHANNEL } from '../contract/bridge.ts';

// A message port can't cross the context bridge, so the page posts it to its own window.
window.addEventListener('message', (event) => {
  if (event.source === window && event.data === CONNECT_CHANNEL) {
    ipcRenderer.postMessage(CONNECT_CHANNEL, null, [...event.ports]);
  }
});

const bridge: Bridge = { pathOfFile: (file) => webUtils.getPathForFile(file) };
contextBridge.exposeInMainWorld('headroom', bridge);
