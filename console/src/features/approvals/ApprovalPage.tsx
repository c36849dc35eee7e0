import type { ReactNode } from 'react';
import { type Options, useApi } from '../../api/queries';
import type { ApprovalDetail } from '../../api/types';
import { ApprovalCard } from '../../components/ApprovalCard';
import { AskAbout } from '../../components/assistant';
import { CallRow } from '../../components/CallRow';
import { Choices } from '../../components/Decision';
import { Card, Facts, Page } from '../../components/Page';
import { PageLink } from '../../components/PageLink';
import { Loaded } from '../../components/states';
import { counted } from '../../lib/format';
import { useId } from '../../lib/url';
import { PartOf } from '../incidents/PartOf';
import { AutomateButton } from '../playbooks/AutomateButton';

function LookedAt({ approval }: { approval: ApprovalDetail }): ReactNode {
  const { evidence, evidenceLeftOut, runId } = approval;
  return (
    <Card title="What the run looked at first">
      <div className="stack tight">
        {evidence.length === 0 && (
          <p className="muted">It read nothing first, or nothing that you have the rights to see.</p>
        )}
        {evidenceLeftOut > 0 && (
          <p className="muted">
            This list leaves out {counted(evidenceLeftOut, 'earlier call')}.{' '}
            <PageLink to={`/runs/${runId}`}>Run {runId}</PageLink> has them all.
          </p>
        )}
        {evidence.map((call) => (
          <CallRow key={call.id} call={call} />
        ))}
      </div>
    </Card>
  );
}

function Summary({ summary: { alarm, evidence, lastTime } }: ApprovalDetail): ReactNode {
  if (!alarm && !evidence && !lastTime) return null;
  return (
    <Card>
      <Facts
        facts={{
          Alarm: alarm,
          Evidence: evidence && <code className="plain">{evidence}</code>,
          'Last time': lastTime,
        }}
      />
    </Card>
  );
}

const LIVE: Options = { live: ['approvals', 'ledger', 'objects', 'alarms', 'runs', 'changes'] };

/** The proposals of one reply, in order, with one decision for them all. */
function Group({ id }: { id: number }): ReactNode {
  // Poll, because no row changes when a freeze ends or an override expires.
  const query = useApi('list-approval-group', { id }, { ...LIVE, pollMs: 30_000 });
  return (
    <Loaded query={query}>
      {({ items }) => {
        const [first, ...rest] = items.filter(({ state }) => state === 'pending');
        return (
          <>
            {items.map((member) => (
              <ApprovalCard key={member.id} approval={member} />
            ))}
            {first && (
              <Card>
                <p>
                  These steps are decided together. They run in this order, and stop at the first that fails.
                </p>
                <Choices approvals={[first, ...rest]} />
              </Card>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

export default function ApprovalPage(): ReactNode {
  const id = useId();
  const query = useApi('get-approval', { id }, LIVE);
  const title = `Approval ${id}`;
  const state = query.data?.outcome?.state;
  const actions = query.data && (
    <>
      {(state === 'verified' || state === 'unverified') && <AutomateButton approvalId={id} />}
      <AskAbout subject={{ type: 'approval', id, label: title }} />
    </>
  );
  return (
    <Page title={title} parent={{ to: '/inbox', label: 'Inbox' }} actions={actions} narrow>
      <Loaded query={query}>
        {(approval) => (
          <>
            <PartOf approvalId={id} />
            {approval.groupIds.length > 0 ? <Group id={id} /> : <ApprovalCard approval={approval} />}
            <Summary {...approval} />
            <LookedAt approval={approval} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
