import './terminals.css';
import { History, SquareTerminal, X } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { Button, LinkButton } from '../../components/Button';
import { ObjectPicker } from '../../components/ObjectPicker';
import { Card, Page } from '../../components/Page';
import { Empty } from '../../components/states';
import { Screen } from './Screen';
import type { Session } from './session';
import { bringToFront, closeSession, openSession, useSessions } from './sessions';

/** The node is passed in the history state, not the address, so that an outside link cannot start a login. */
function useRequestedNode(): void {
  const { state, key } = useLocation();
  const navigate = useNavigate();
  const open = useEffectEvent(() => {
    if (!state?.node) return;
    openSession(state.node);
    void navigate('/terminals', { replace: true });
  });
  useEffect(() => {
    if (key) open();
  }, [key]);
}

function Tab({ session, isFront }: { session: Session; isFront: boolean }): ReactNode {
  const { name } = session.node;
  return (
    <li data-front={isFront}>
      <Button variant="quiet" aria-pressed={isFront} onClick={() => bringToFront(session)}>
        {name} <small>{session.status.closeReason ? 'closed' : session.status.id}</small>
      </Button>
      <Button
        variant="quiet"
        icon={X}
        aria-label={`Close the terminal on ${name}`}
        onClick={() => closeSession(session)}
      />
    </li>
  );
}

export default function TerminalsPage(): ReactNode {
  const { all, front, isImposed } = useSessions();
  useRequestedNode();
  const actions = (
    <>
      <ObjectPicker
        label="Open on"
        only="node"
        value={undefined}
        onChange={(node) => node && openSession(node)}
      />
      <LinkButton to="/terminals/history" icon={History}>
        History
      </LinkButton>
    </>
  );
  return (
    <Page title="Terminals" actions={actions}>
      {front ? (
        <div className="terminals">
          <ul className="terminal-tabs" aria-label="Open terminals">
            {all.map((session, index) => (
              <Tab key={index} session={session} isFront={session === front} />
            ))}
          </ul>
          <Screen session={front} takesKeyboard={!isImposed} />
        </div>
      ) : (
        <Card flush>
          <Empty icon={SquareTerminal} title="No terminal is open in this tab">
            Find a node above. What you type there needs no approval, and what it shows is recorded.
          </Empty>
        </Card>
      )}
    </Page>
  );
}
