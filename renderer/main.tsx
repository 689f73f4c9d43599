import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { listenForCommands } from './commands.ts';
import { navigate } from './navigation.ts';
import { queryClient, rpc } from './rpc.ts';
import { showAppearance } from './settings/appearance.ts';
import { App } from './shell/App.tsx';
import { toastError } from './ui/toast.tsx';

window.addEventListener('unhandledrejection', ({ reason }) => {
  if (reason?.name !== 'AbortError') toastError(reason);
});

const [saved, chatId] = await Promise.all([rpc.app.appearance(), rpc.chats.lastOpen()]);
showAppearance(saved);
navigate({ chatId });
createRoot(document.querySelector('#root')!).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);
void listenForCommands();
