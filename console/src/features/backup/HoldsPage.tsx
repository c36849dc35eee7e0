import { ArchiveRestore } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { Command } from '../../components/Code';
import { Card, Page } from '../../components/Page';
import { PageLink } from '../../components/PageLink';
import { Empty, Notice, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import type { Hold } from './notices';

const DECISIONS = [
  {
    operation: 'release-holds',
    verb: 'Release',
    text: 'The work goes on. Each change that it wants needs a new approval.',
  },
  {
    operation: 'cancel-holds',
    verb: 'End',
    text: 'The work is cancelled, or stays disabled. A repeating task that only a restore held keeps its schedule.',
  },
] as const;

function Decisions({ holds, suffix = '' }: { holds: Hold[]; suffix?: string }): ReactNode {
  const ids = holds.map(({ id }) => id);
  const what = holds.length === 1 ? holds[0]?.description : `${holds.length} pieces of work`;
  return (
    <div className="row">
      {DECISIONS.map(({ operation, verb, text }) => (
        <ActionButton
          key={operation}
          confirm={{ title: `${verb} ${what}?`, text, verb }}
          action={() => api.call(operation, { ids })}
        >
          {verb}
          {suffix}
        </ActionButton>
      ))}
    </div>
  );
}

function pageOf({ runId, taskId, operatorId, agentId }: Hold): string {
  if (runId) return `/runs/${runId}`;
  if (taskId) return `/tasks/${taskId}`;
  if (operatorId) return `/operators/${operatorId}`;
  return agentId ? `/agents/${agentId}` : '/event-rules/actions';
}

function whyHeld({ reason, runId, taskId, voided }: Hold): string {
  if (reason) return voided.length > 0 ? `${reason} It had asked for this change:` : reason;
  const state = runId ? `Run ${runId} was unfinished.` : `Task ${taskId} was due.`;
  return voided.length > 0 ? `${state} It may since have made this change:` : state;
}

const COLUMNS: Column<Hold>[] = [
  {
    title: 'Work',
    kind: 'main',
    cell: (hold) => (
      <>
        <PageLink to={pageOf(hold)}>{hold.description}</PageLink>
        <small className="clamp">{whyHeld(hold)}</small>
        {hold.voided.length > 0 && <Command text={hold.voided.join('\n')} />}
      </>
    ),
  },
  { title: 'Owner', minor: true, cell: ({ owner }) => owner },
  { title: 'Since', minor: true, cell: ({ since }) => since && <Time at={since} /> },
  { title: 'Actions', cell: (hold) => <Decisions holds={[hold]} /> },
];

export default function HoldsPage(): ReactNode {
  const holds = useList('list-holds', {}, { live: ['holds', 'runs', 'tasks'] });
  const shown = holds.data ?? [];
  const empty = (
    <Empty icon={ArchiveRestore} title="Nothing is held">
      Work waits here for a person after a restore from a backup, or when its API token is revoked.
    </Empty>
  );
  return (
    <Page
      title="Held work"
      actions={shown.length > 1 && <Decisions holds={shown} suffix={` all ${shown.length}`} />}
    >
      {shown.some(({ reason }) => !reason) && (
        <Notice tone="warn">
          Nocturne was restored from a backup, and has no record of what was done after it. Check the nodes
          before you release work that changes them.
        </Notice>
      )}
      <Card flush>
        <Paged list={holds} empty={empty}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </Page>
  );
}
