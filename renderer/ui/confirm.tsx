import { createStore, useStore } from '../store.ts';
import { Button } from './Button.tsx';
import { Dialog } from './Dialog.tsx';

interface Question {
  title: string;
  message: string;
  /** The verb on the button that says yes. */
  action: string;
  danger?: boolean;
}

const pending = createStore<(Question & { answer: (confirmed: boolean) => void }) | null>(null);

export function confirm(question: Question): Promise<boolean> {
  pending.get()?.answer(false);
  return new Promise((resolve) => {
    const answer = (confirmed: boolean): void => {
      pending.set(null);
      resolve(confirmed);
    };
    pending.set({ ...question, answer });
  });
}

export function Confirmations() {
  const question = useStore(pending);
  if (!question) return null;
  const cancel = (): void => question.answer(false);
  const buttons = (
    <>
      <Button autoFocus onPress={cancel}>
        Cancel
      </Button>
      <Button variant={question.danger ? 'danger' : 'primary'} onPress={() => question.answer(true)}>
        {question.action}
      </Button>
    </>
  );
  return (
    <Dialog title={question.title} role="alertdialog" size="sm" onClose={cancel} footer={buttons}>
      <p className="wrap-anywhere text-muted">{question.message}</p>
    </Dialog>
  );
}
