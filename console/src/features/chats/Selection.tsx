import { MessageCircleQuestion } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useAskAbout } from '../../components/assistant';
import { Button } from '../../components/Button';

interface Selected {
  text: string;
  box: DOMRect;
}

export function selectedInPage(): Selected | undefined {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return undefined;
  const range = selection.getRangeAt(0);
  const text = selection.toString().trim();
  const inPage = document.querySelector('main')?.contains(range.commonAncestorContainer);
  return inPage && text ? { text, box: range.getBoundingClientRect() } : undefined;
}

/** A button below whatever text is selected in the page. */
export function AskAboutSelection(): ReactNode {
  const askAbout = useAskAbout();
  const [selected, setSelected] = useState<Selected>();
  useEffect(() => {
    const stop = new AbortController();
    const options = { signal: stop.signal, capture: true };
    // Not while the pointer is down: the button would get in the way of the drag.
    let dragging = false;
    const update = (): void => setSelected(dragging ? undefined : selectedInPage());
    for (const type of ['pointerdown', 'pointerup', 'pointercancel']) {
      const track = (): void => {
        dragging = type === 'pointerdown';
        if (!dragging) update();
      };
      document.addEventListener(type, track, options);
    }
    for (const type of ['selectionchange', 'scroll']) document.addEventListener(type, update, options);
    return () => stop.abort();
  }, []);

  if (!selected) return null;
  const { text, box } = selected;
  const position = {
    top: `min(${box.bottom + 6}px, 100dvh - 3rem)`,
    left: `clamp(0.5rem, ${box.left}px, 100vw - 14rem)`,
  };
  const ask = (): void => {
    getSelection()?.removeAllRanges();
    askAbout?.({ type: 'text', text });
  };
  return (
    <aside className="assistant-selection" aria-label="Selected text" style={position}>
      <Button icon={MessageCircleQuestion} onMouseDown={(event) => event.preventDefault()} onClick={ask}>
        Ask about the selection
      </Button>
    </aside>
  );
}
