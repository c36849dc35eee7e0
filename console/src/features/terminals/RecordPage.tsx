import './terminals.css';
import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi, useList } from '../../api/queries';
import { Output } from '../../components/Code';
import { Card, Facts, Page } from '../../components/Page';
import { Empty, Loaded, Paged } from '../../components/states';
import { formatTime } from '../../lib/format';
import { useId } from '../../lib/url';
import { CloseButton } from './History';

function Record({ id }: { id: number }): ReactNode {
  // Each reading is audited, so it is not refreshed by itself.
  const parts = useList('read-terminal-record', { id }, { live: [] });
  return (
    <Paged list={parts} empty={<Empty icon={ScrollText} title="Nothing is recorded" />}>
      {(items) => (
        <div className="terminal-record">
          <Output value={items.map(({ text }) => text).join('')} />
        </div>
      )}
    </Paged>
  );
}

export default function RecordPage(): ReactNode {
  const id = useId();
  const query = useApi('get-terminal-session', { id });
  return (
    <Loaded query={query}>
      {(terminal) => (
        <Page
          title={`Terminal ${id} on ${terminal.node}`}
          parent={{ to: '/terminals/history', label: 'Terminal history' }}
          actions={!terminal.closedAt && <CloseButton terminal={terminal} />}
        >
          <Card>
            <Facts
              facts={{
                User: terminal.user,
                Login: terminal.endpoint,
                Opened: formatTime(terminal.openedAt),
                Closed: terminal.closedAt && formatTime(terminal.closedAt),
                Reason: terminal.closeReason,
              }}
            />
          </Card>
          <Card title="Record">
            <Record id={id} />
          </Card>
          {terminal.lastLines && (
            <Card title="Last lines seen">
              <Output value={terminal.lastLines} />
            </Card>
          )}
        </Page>
      )}
    </Loaded>
  );
}
