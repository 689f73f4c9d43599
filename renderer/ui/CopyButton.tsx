import { Check, Copy } from 'lucide-react';
import { useEffect, useState } from 'react';
import { rpc } from '../rpc.ts';
import { IconButton } from './Button.tsx';

const CONFIRMATION_MS = 1500;

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }) {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    if (!isCopied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);

  async function copy(): Promise<void> {
    await rpc.app.copyText({ text });
    setCopied(true);
  }
  return <IconButton size="sm" icon={isCopied ? Check : Copy} label={isCopied ? 'Copied' : label} onPress={copy} />;
}
