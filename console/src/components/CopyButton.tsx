import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './Button';
import { toast } from './Toasts';

interface Props {
  label: string;
  text(): string | Promise<string>;
  /** Show the label beside the icon. */
  named?: true;
}

export function CopyButton({ label, text, named }: Props): ReactNode {
  async function copy(): Promise<void> {
    if (!isSecureContext) throw new Error('The browser allows copying only on an HTTPS or localhost page');
    await navigator.clipboard.writeText(await text());
    toast('Copied.');
  }
  const start = (): void => void copy().catch((error: Error) => toast(error.message, 'bad'));
  return (
    <Button variant="quiet" icon={Copy} aria-label={label} onClick={start}>
      {named && label}
    </Button>
  );
}
