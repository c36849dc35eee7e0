import { Lightbulb, Wrench, X } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import { useAskAbout } from '../../components/assistant';
import { Badge } from '../../components/Badge';
import { Button } from '../../components/Button';
import { Exact } from '../../components/Code';
import { Card } from '../../components/Page';
import { Notice } from '../../components/states';
import { Row } from '../../components/Table';
import { TimeLeft } from '../../components/Time';
import type { Session } from './session';
import { closeSession, openSession } from './sessions';

const RESIZE_MS = 150;
const TONES = { info: 'info', warning: 'warn', error: 'bad' } as const;

export function Screen({ session, takesKeyboard }: { session: Session; takesKeyboard: boolean }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const onShown = useEffectEvent(() => takesKeyboard && session.takeKeyboard());
  useEffect(() => {
    if (!frame.current) return;
    session.showIn(frame.current);
    onShown();
    let timer: number | undefined;
    const observer = new ResizeObserver(() => {
      clearTimeout(timer);
      timer = window.setTimeout(() => session.fit(), RESIZE_MS);
    });
    observer.observe(frame.current);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, [session]);

  return (
    <>
      <Trouble session={session} />
      <div className="terminal-frame" data-terminal={session.status.id} ref={frame} />
      <Tools session={session} />
      <Highlights session={session} />
    </>
  );
}

function Trouble({ session }: { session: Session }): ReactNode {
  const { closeReason, closesAt } = session.status;
  const reconnect = (): void => {
    closeSession(session);
    openSession(session.node);
  };
  if (closeReason) {
    return (
      <Notice tone="bad" action={<Button onClick={reconnect}>Connect again</Button>}>
        Closed: {closeReason}
      </Notice>
    );
  }
  return (
    closesAt && (
      <Notice tone="warn">
        This terminal is idle. Press a key in it to keep it open: <TimeLeft until={closesAt} />
      </Notice>
    )
  );
}

function stateOf({ status, isOpen }: Session): string {
  if (status.assistantTypes) return 'The assistant is typing…';
  if (isOpen) return `Terminal ${status.id}. What it shows is recorded. Shift Tab leaves it.`;
  return status.closeReason ? '' : 'Logging in…';
}

function Tools({ session }: { session: Session }): ReactNode {
  const askAbout = useAskAbout();
  const { id, hasSelection } = session.status;
  const where = `terminal ${id} on ${session.node.name}`;
  const ask = async (question: string): Promise<void> =>
    askAbout?.({ type: 'text', text: await session.quoteSelection(), question });
  const needsSelection = {
    disabled: !session.isOpen || !hasSelection,
    title: hasSelection ? undefined : 'Select some lines first',
  };
  return (
    <div className="row">
      <span className="grow muted small" role="status">
        {stateOf(session)}
      </span>
      {askAbout && (
        <>
          <Button icon={Lightbulb} {...needsSelection} onClick={() => ask(`Explain this, from my ${where}.`)}>
            Explain
          </Button>
          <Button
            icon={Wrench}
            {...needsSelection}
            onClick={() => ask(`Find the cause of this, and fix it in my ${where}.`)}
          >
            Fix
          </Button>
        </>
      )}
    </div>
  );
}

function Highlights({ session }: { session: Session }): ReactNode {
  const askAbout = useAskAbout();
  const { id, highlights } = session.status;
  if (highlights.length === 0) return null;
  const clear = (
    <Button
      variant="quiet"
      icon={X}
      aria-label="Clear the highlights"
      onClick={() => session.clearHighlights()}
    />
  );
  return (
    <Card title="Highlighted by the assistant" actions={clear} flush>
      <ul className="rows">
        {highlights.map((highlight, index) => {
          const { text, note, severity } = highlight;
          const discuss = (): void =>
            askAbout?.({
              type: 'text',
              text,
              question: `Tell me more about this line of my terminal ${id}.`,
            });
          return (
            <Row
              key={index}
              lead={<Badge tone={TONES[severity]}>{severity}</Badge>}
              detail={<Exact text={text} />}
              end={
                <>
                  <Button variant="quiet" onClick={() => session.scrollTo(highlight)}>
                    Show
                  </Button>
                  <Button variant="quiet" onClick={discuss}>
                    Discuss
                  </Button>
                </>
              }
            >
              {note}
            </Row>
          );
        })}
      </ul>
    </Card>
  );
}
