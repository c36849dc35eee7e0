import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { useCan } from '../../api/session';
import type { ItemOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { LinkButton } from '../../components/Button';
import { Command, Output } from '../../components/Code';
import { Card } from '../../components/Page';
import { PageLink } from '../../components/PageLink';
import { Empty, Notice, Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import type { TabProps } from '../estate/object-tab';

type Entry = ItemOf<'list-ledger'>;

const OUTCOMES = [
  { outcome: 'done', label: 'It took effect' },
  { outcome: 'failed', label: 'It did not take effect' },
] as const;

export function UnknownOutcomes({ object }: TabProps): ReactNode {
  const { data } = useList('list-ledger', { nodeId: object.id, state: 'unknown', limit: 1 });
  if (!data?.length) return null;
  return (
    <Notice tone="warn" action={<LinkButton to={`/objects/${object.id}/changes`}>Review</LinkButton>}>
      The outcome of a change to this node is unknown. Until somebody settles it, every change to this node
      needs approval.
    </Notice>
  );
}

function Settle({ entry }: { entry: Entry }): ReactNode {
  const text = `Check ${entry.nodeName} before you answer. Your answer is recorded under your name, and nothing is sent again.`;
  return (
    <div className="row">
      {OUTCOMES.map(({ outcome, label }) => (
        <ActionButton
          key={outcome}
          action={() => api.call('settle-ledger-entry', { id: entry.id, outcome })}
          confirm={{ title: `${label}?`, text, verb: 'Settle' }}
        >
          {label}
        </ActionButton>
      ))}
    </div>
  );
}

function EntryRow({ entry, maySettle }: { entry: Entry; maySettle: boolean }): ReactNode {
  const unknown = entry.state === 'unknown';
  const end = (
    <>
      <PageLink to={`/runs/${entry.runId}`}>Run {entry.runId}</PageLink>
      <Time at={entry.sentAt} />
    </>
  );
  return (
    <Row
      lead={entry.state === 'sent' ? <State state="running" /> : <State state={entry.state} />}
      end={end}
      detail={entry.settler && `Settled by ${entry.settler}`}
    >
      <div className="stack tight">
        {entry.command && <Command text={entry.command} />}
        {entry.result !== null && (
          <details open={unknown || entry.state === 'sent'}>
            <summary className="muted">{entry.state === 'sent' ? 'Output so far' : 'Output'}</summary>
            <Output value={entry.result} />
          </details>
        )}
        {unknown && <p>This was sent, but its result was lost. It will not be sent again.</p>}
        {unknown && maySettle && <Settle entry={entry} />}
      </div>
    </Row>
  );
}

export default function LedgerTab({ object }: TabProps): ReactNode {
  const all = useList('list-ledger', { nodeId: object.id });
  const maySettle = useCan()('approve') && object.rights.control;
  return (
    <Card title="Changes sent to this node" flush>
      <Paged list={all} empty={<Empty icon={History} title="Nocturne has changed nothing here" />}>
        {(entries) => (
          <ul className="rows">
            {entries.map((entry) => (
              <EntryRow key={entry.id} entry={entry} maySettle={maySettle} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
