import { Logs } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { QueryOf } from '../../api/queries';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { AskAbout } from '../../components/assistant';
import { Button } from '../../components/Button';
import { Output } from '../../components/Code';
import { Card, Facts } from '../../components/Page';
import { Empty, Loaded } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { CutShort, clockTime, LevelBadge } from './parts';

type Result = ReplyOf<'search-log'>;
type Line = Result['items'][number];

const PAGE_SIZE = 100;

function Message({ line }: { line: Line }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { time, log, object, host, sender, facility, app, code, reported, message, details } = line;
  return (
    <details className="log-line" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code className={isOpen ? 'plain' : 'clamp'}>
          {app && <span className="muted">{app}: </span>}
          {message || '(empty)'}
        </code>
      </summary>
      {isOpen && (
        <div className="stack tight">
          <Facts
            facts={{
              Log: log,
              Host: host,
              'Sent from': sender,
              Facility: facility,
              Code: code,
              "Sender's clock": reported,
            }}
          />
          {details && <Output value={details} />}
          <div>
            <AskAbout
              subject={{ type: 'text', text: `${time} ${object ?? host ?? sender ?? ''} ${message}` }}
            />
          </div>
        </div>
      )}
    </details>
  );
}

const COLUMNS: Column<Line>[] = [
  {
    title: 'Received',
    cell: ({ time }) => (
      <time className="muted" dateTime={time}>
        {clockTime(time)}
      </time>
    ),
  },
  { title: 'Severity', cell: ({ severity }) => <LevelBadge level={severity} /> },
  {
    title: 'From',
    cell: ({ objectId, object, host, sender }) =>
      objectId ? <Link to={`/objects/${objectId}`}>{object}</Link> : (host ?? sender),
  },
  { title: 'Message', kind: 'main', cell: (line) => <Message line={line} /> },
];

export function Lines({ filter }: { filter: QueryOf<'search-log'> }): ReactNode {
  const [cursors, setCursors] = useState<number[]>([]);
  const page = useApi('search-log', {
    ...filter,
    full: true,
    limit: PAGE_SIZE,
    after: cursors.at(-1),
  });
  return (
    <Loaded query={page}>
      {({ items, next, cutShort }) => (
        <>
          <CutShort reason={cutShort} />
          <Card flush>
            {items.length > 0 ? (
              <Table items={items} columns={COLUMNS} />
            ) : (
              <Empty icon={Logs} title="No line was found" />
            )}
          </Card>
          <div className="row">
            {cursors.length > 0 && <Button onClick={() => setCursors(cursors.slice(0, -1))}>Newer</Button>}
            {next !== null && <Button onClick={() => setCursors([...cursors, next])}>Older</Button>}
          </div>
        </>
      )}
    </Loaded>
  );
}
