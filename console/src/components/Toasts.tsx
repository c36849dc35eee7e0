import { X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Button } from './Button';
import { Notice } from './states';

const SHOWN_MS = 4000;

interface Toast {
  text: string;
  tone: 'good' | 'bad';
}

let show: ((toast: Toast) => void) | undefined;

/** Shows the result of an action. A failure stays until it is dismissed or replaced. */
export function toast(text: string, tone: Toast['tone'] = 'good'): void {
  show?.({ text, tone });
}

export function Toasts(): ReactNode {
  const [current, setCurrent] = useState<Toast>();
  useEffect(() => {
    show = setCurrent;
    if (current?.tone !== 'good') return;
    const timer = setTimeout(() => setCurrent(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [current]);
  const dismiss = (
    <Button variant="quiet" icon={X} aria-label="Dismiss" onClick={() => setCurrent(undefined)} />
  );
  return (
    <div className="toasts" role="status">
      {current && (
        <Notice tone={current.tone} action={dismiss}>
          {current.text}
        </Notice>
      )}
    </div>
  );
}
