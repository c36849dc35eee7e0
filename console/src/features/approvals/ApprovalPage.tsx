import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import type { ApprovalDetail } from '../../api/types';
import { ApprovalCard } from '../../components/ApprovalCard';
import { AskAbout } from '../../components/assistant';
import { CallRow } from '../../components/CallRow';
import { Card, Page } from '../../components/Page';
import { Loaded } from '../../components/states';
import { counted } from '../../lib/format';
import { useId } from '../../lib/url';

function LookedAt({ approval }: { approval: ApprovalDetail }): ReactNode {
  const { evidence, evidenceLeftOut, runId } = approval;
  return (
    <Card title="What the run looked at first">
      <div className="stack tight">
        {evidence.length === 0 && <p className="muted">It made no calls that you have the rights to see.</p>}
        {evidenceLeftOut > 0 && (
          <p className="muted">
            This list leaves out {counted(evidenceLeftOut, 'earlier call')}.{' '}
            <Link to={`/runs/${runId}`}>Run {runId}</Link> has them all.
          </p>
        )}
        {evidence.map((call) => (
          <CallRow key={call.id} call={call} />
        ))}
      </div>
    </Card>
  );
}

export default function ApprovalPage(): ReactNode {
  const id = useId();
  const query = useApi('get-approval', { id }, { live: ['approvals', 'ledger', 'objects'] });
  const title = `Approval ${id}`;
  const ask = query.data && <AskAbout subject={{ type: 'approval', id, label: title }} />;
  return (
    <Page title={title} parent={{ to: '/inbox', label: 'Inbox' }} actions={ask} narrow>
      <Loaded query={query}>
        {(approval) => (
          <>
            <ApprovalCard approval={approval} />
            <LookedAt approval={approval} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
