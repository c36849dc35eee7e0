import { ChevronsRight, Maximize2, Pin, PinOff, X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect } from 'react';
import { useNavigate } from 'react-router';
import { Button } from '../../components/Button';
import { ChatView } from './ChatView';
import { pathOf } from './chats';
import { Resizer } from './Resizer';
import { useAssistant } from './state';

function useCollapseWhenLeft(): void {
  const { pinned, place } = useAssistant();
  useEffect(() => {
    if (pinned) return;
    const stop = new AbortController();
    const collapse = ({ target }: Event): void => {
      if (target instanceof Element && target.closest('main, .sidebar')) place({ panel: 'collapsed' });
    };
    // Collapse on click, not on focus, or the page would move between press and release. The capture phase
    // lets the same click reopen it.
    const options = { signal: stop.signal, capture: true };
    document.addEventListener('click', collapse, options);
    document.addEventListener('keyup', (event) => event.key === 'Tab' && collapse(event), options);
    return () => stop.abort();
  }, [pinned, place]);
}

export default function Panel(): ReactNode {
  const { chatId, pinned, width, place } = useAssistant();
  const navigate = useNavigate();
  useCollapseWhenLeft();

  function leave(panel: 'collapsed' | 'closed'): void {
    place({ panel });
    document.querySelector('main')?.focus();
  }
  function onKeyDown({ key, target, currentTarget }: KeyboardEvent): void {
    // A dialog's keys arrive here too, though it lies outside the panel.
    if (key === 'Escape' && currentTarget.contains(target as Node)) leave('collapsed');
  }
  const controls = (
    <>
      <span className="assistant-roomy">
        <Button
          variant="quiet"
          icon={Maximize2}
          aria-label="Open as a full page"
          onClick={() => navigate(pathOf(chatId))}
        />
        <Button
          variant="quiet"
          icon={pinned ? Pin : PinOff}
          aria-label={pinned ? 'Unpin, to collapse when you leave it' : 'Pin, to keep it open'}
          onClick={() => place({ pinned: !pinned })}
        />
        <Button
          variant="quiet"
          icon={ChevronsRight}
          aria-label="Collapse (Esc)"
          onClick={() => leave('collapsed')}
        />
      </span>
      <Button variant="quiet" icon={X} aria-label="Close the assistant" onClick={() => leave('closed')} />
    </>
  );
  return (
    <aside className="assistant-panel" aria-label="Assistant" style={{ width }} onKeyDown={onKeyDown}>
      <Resizer />
      <ChatView heading="h2" chatId={chatId} onSelect={(id) => place({ chatId: id })} controls={controls} />
    </aside>
  );
}
