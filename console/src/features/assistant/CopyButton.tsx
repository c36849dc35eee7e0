import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../components/Button';
import { toast } from '../../components/Toasts';

export function CopyButton({ label, text }: { label: string; text(): string | Promise<string> }): ReactNode {
  async function copy(): Promise<void> {
    if (!isSecureContext) throw new Error('The browser lets only an HTTPS or localhost page copy');
    await navigator.clipboard.writeText(await text());
    toast('Copied as Markdown.');
  }
  const start = (): void => void copy().catch((error: Error) => toast(error.message, 'bad'));
  return <Button variant="quiet" icon={Copy} aria-label={label} onClick={start} />;
}
