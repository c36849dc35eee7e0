import { useKeyDown } from '../../lib/use-key-down';
import './dock.css';
import { PanelRightOpen } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { useNavigate } from 'react-router';
import { useCan } from '../../api/session';
import { Button } from '../../components/Button';
import { pathOf } from './chats';
import { quote } from './openers';
import { AskAboutSelection, selectedInPage } from './Selection';
import { StatusChip } from './StatusChip';
import { useAssistant, useOnAssistantPage } from './state';

const Panel = lazy(() => import('./Panel'));

function useShortcuts(): void {
  const { chatId, panel, place, compose } = useAssistant();
  const navigate = useNavigate();
  const onPage = useOnAssistantPage();
  const actions: Record<string, () => unknown> = {
    i() {
      const text = selectedInPage()?.text;
      compose(text && quote(text));
    },
    j: () => (panel === 'open' && !onPage ? place({ panel: 'closed' }) : compose()),
    'shift a': () => navigate(pathOf(chatId)),
  };
  useKeyDown((event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || document.querySelector('dialog[open]')) return;
    const action = actions[`${event.shiftKey ? 'shift ' : ''}${event.key.toLowerCase()}`];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

function Docked(): ReactNode {
  const { chatId, panel, compose } = useAssistant();
  const shown = useOnAssistantPage() ? 'closed' : panel;
  useShortcuts();
  return (
    <>
      <AskAboutSelection />
      <Suspense>{shown === 'open' && <Panel />}</Suspense>
      {shown === 'collapsed' && (
        <aside className="assistant-rail" aria-label="Assistant">
          <Button
            variant="quiet"
            icon={PanelRightOpen}
            aria-label="Expand the assistant"
            onClick={() => compose()}
          />
          <StatusChip chatId={chatId} />
        </aside>
      )}
    </>
  );
}

export function Dock(): ReactNode {
  return useCan()('use-assistant') && <Docked />;
}

function OpenButton(): ReactNode {
  const { chatId, compose } = useAssistant();
  return (
    <Button
      className="button assistant-launcher"
      icon={PanelRightOpen}
      title="Open the assistant (Ctrl I)"
      onClick={() => compose()}
    >
      Ask <StatusChip chatId={chatId} />
    </Button>
  );
}

export function Launcher(): ReactNode {
  return useCan()('use-assistant') && <OpenButton />;
}
