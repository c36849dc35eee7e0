import { Copy, Download, Pencil, Send, Square, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { Button, LinkButton } from '../../components/Button';
import { Command, Quoting } from '../../components/Code';
import { Card, Facts, Page } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { download } from '../../lib/download';
import { useId, useParam } from '../../lib/url';
import { CHANGES, type Change, type ChangeNode, ChangeState } from './changes';
import { NodeRecord } from './NodeRecord';

const CANCEL = {
  title: 'Cancel this change?',
  text: 'No further node is started, and those that are not yet confirmed are rolled back. Nodes that are done stay changed. A change with steps is rolled back as a whole.',
  verb: 'Cancel the change',
};
const DELETE = { title: 'Delete this draft?', text: 'Nothing was sent for it.', verb: 'Delete' };

function Actions({ change: { id, state, endedAt, mayAlter, hasControl } }: { change: Change }): ReactNode {
  const navigate = useNavigate();
  const exportIt = async (): Promise<void> =>
    download(`change-${id}.md`, 'text/markdown', (await api.call('export-change', { id })).markdown);
  return (
    <>
      <ActionButton icon={Download} action={exportIt}>
        Export
      </ActionButton>
      <LinkButton icon={Copy} to={`/changes/new?copy=${id}`}>
        Copy
      </LinkButton>
      {state === 'draft' && mayAlter && (
        <>
          <LinkButton icon={Pencil} to={`/changes/${id}/edit`}>
            Edit
          </LinkButton>
          <ActionButton
            icon={Trash2}
            aria-label="Delete"
            confirm={DELETE}
            action={() => api.call('delete-change', { id }).then(() => navigate(CHANGES.to))}
          />
        </>
      )}
      {state === 'draft' && hasControl && (
        <ActionButton variant="primary" icon={Send} action={() => api.call('request-change', { id })}>
          Submit for approval
        </ActionButton>
      )}
      {state !== 'draft' && !endedAt && (mayAlter || hasControl) && (
        <ActionButton icon={Square} confirm={CANCEL} action={() => api.call('cancel-change', { id })}>
          Cancel
        </ActionButton>
      )}
    </>
  );
}

function Standing({ change: { state, approval, stopReason } }: { change: Change }): ReactNode {
  if (approval?.state === 'pending') {
    return (
      <Notice tone="warn" action={<LinkButton to={`/approvals/${approval.id}`}>Review</LinkButton>}>
        Nothing is sent until this is approved.
      </Notice>
    );
  }
  if (state === 'draft' && approval && approval.state !== 'approved') {
    return (
      <Notice tone="warn">
        Its last approval was {approval.state}
        {approval.decider && ` by ${approval.decider}`}. {approval.decisionReason}
      </Notice>
    );
  }
  return stopReason && <Notice tone={state === 'cancelled' ? 'info' : 'bad'}>{stopReason}</Notice>;
}

function hasRecord({ state }: ChangeNode): boolean {
  return state !== 'waiting' && state !== 'skipped';
}

function Nodes({ change: { id, nodes, plan } }: { change: Change }): ReactNode {
  const [chosen, choose] = useParam('node');
  const begun = nodes.filter(hasRecord);
  const shown =
    begun.find((node) => String(node.id) === chosen) ?? begun.find(({ problem }) => problem) ?? begun[0];
  const columns: Column<ChangeNode>[] = [
    { title: plan.steps ? 'Step' : 'Wave', kind: 'number', cell: ({ wave }) => wave },
    {
      title: 'State',
      cell: ({ state, unsaved }) => (
        <>
          <ChangeState state={state} /> {unsaved && <State state="warning">Unsaved</State>}
        </>
      ),
    },
    {
      title: 'Node',
      kind: 'main',
      cell: (node) => (
        <>
          <Link to={`/objects/${node.id}`}>{node.name}</Link>
          <div className="small muted plain">{[node.problem, node.note].filter(Boolean).join(' ')}</div>
        </>
      ),
    },
    {
      title: 'Record',
      cell: (node) =>
        hasRecord(node) && (
          <Button aria-pressed={node === shown} onClick={() => choose(String(node.id))}>
            Show
          </Button>
        ),
    },
  ];
  return (
    <>
      <Card title="Nodes" flush>
        <Table items={nodes} columns={columns} />
      </Card>
      {shown && <NodeRecord changeId={id} node={shown} />}
    </>
  );
}

function Plan({ change: { id, state, plan } }: { change: Change }): ReactNode {
  const query = useApi('analyse-change', { id }, { live: state === 'draft' ? ['changes'] : [] });
  const isAhead = state === 'draft' || state === 'awaiting-approval' || state === 'scheduled';
  return (
    <Card title="Plan">
      {plan.description && <p className="plain">{plan.description}</p>}
      <Loaded query={query}>
        {({ blockers, warnings, sections }) => (
          <>
            {state === 'draft' &&
              blockers.map((text) => (
                <Notice key={text} tone="bad">
                  <Quoting text={text} />
                </Notice>
              ))}
            {isAhead &&
              warnings.map((text) => (
                <Notice key={text} tone="warn">
                  <Quoting text={text} />
                </Notice>
              ))}
            <Facts
              facts={Object.fromEntries(
                sections.map(({ heading, text, lines }) => [
                  heading,
                  <div key={heading} className="stack tight">
                    {text}
                    {lines && <Command text={lines.join('\n')} />}
                  </div>,
                ]),
              )}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function OpenChange({ change }: { change: Change }): ReactNode {
  const { id, title, state, author, createdAt, approval } = change;
  const summary = (
    <>
      <ChangeState state={state} />
      <span>
        Change {id}, drafted by {author} <Time at={createdAt} />
        {approval?.state === 'approved' && (
          <>
            , <Link to={`/approvals/${approval.id}`}>approved by {approval.decider}</Link>
          </>
        )}
      </span>
    </>
  );
  return (
    <Page title={title} parent={CHANGES} summary={summary} actions={<Actions change={change} />}>
      <Standing change={change} />
      {state !== 'draft' && state !== 'awaiting-approval' && <Nodes change={change} />}
      <Plan change={change} />
    </Page>
  );
}

export default function ChangePage(): ReactNode {
  const query = useApi('get-change', { id: useId() }, { live: ['changes', 'approvals', 'tasks'] });
  return <Loaded query={query}>{(change) => <OpenChange change={change} />}</Loaded>;
}
