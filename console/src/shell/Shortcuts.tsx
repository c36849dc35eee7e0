import { Keyboard } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { useNavigate } from 'react-router';
import { Button } from '../components/Button';
import { Dialog } from '../components/Dialog';
import { useKeyDown } from '../lib/use-key-down';
import type { NavEntry } from './feature';
import { features } from './features';

const GENERAL = [
  { keys: 'j', does: 'Next item' },
  { keys: 'k', does: 'Previous item' },
  { keys: '/', does: 'Search or filter' },
  { keys: 'Ctrl Enter', does: 'Submit a form' },
  { keys: '?', does: 'This list' },
];

/** Moves the focus among the page's items: the first link of each `data-item`. */
function moveFocus(by: number): void {
  const items = [...document.querySelectorAll('main [data-item]')];
  const at = items.findIndex((item) => item.contains(document.activeElement));
  items[at < 0 ? 0 : at + by]?.querySelector<HTMLElement>('a, summary')?.focus();
}

function isForAField({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const typing = target instanceof Element && target.closest('input, textarea, select, dialog') !== null;
  return typing || ctrlKey || metaKey || altKey;
}

/** The shortcuts only navigate. None of them approves or changes anything. */
export function Shortcuts({ entries }: { entries: NavEntry[] }): ReactNode {
  const [open, setOpen] = useState(false);
  const navigate = useNavigate();
  const lastKey = useRef('');
  const actions: Record<string, () => void> = {
    j: () => moveFocus(1),
    k: () => moveFocus(-1),
    '/': () => document.querySelector<HTMLElement>('main input[type=search]')?.focus(),
    '?': () => setOpen(true),
  };
  useKeyDown((event) => {
    if (isForAField(event)) return;
    const entry = lastKey.current === 'g' && entries.find(({ key }) => key === event.key);
    const action = entry ? () => navigate(entry.to) : actions[event.key];
    lastKey.current = entry ? '' : event.key;
    if (!action) return;
    event.preventDefault();
    action();
  });

  const all = [
    ...entries.flatMap(({ key, label }) => (key ? [{ keys: `g ${key}`, does: label }] : [])),
    ...features.flatMap(({ shortcuts }) => shortcuts ?? []),
    ...GENERAL,
  ];
  return (
    <>
      <Button variant="quiet" icon={Keyboard} aria-label="Keyboard shortcuts" onClick={() => setOpen(true)} />
      {open && (
        <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <dl className="facts">
            {all.map(({ keys, does }) => (
              <div key={keys}>
                <dt>
                  <kbd>{keys}</kbd>
                </dt>
                <dd>{does}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}
