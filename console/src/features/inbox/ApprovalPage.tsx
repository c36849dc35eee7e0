import type { ReactNode } from 'react';
import { useApi } from '../../api/queries';
import type { ApprovalDetail } from '../../api/types';
import { ApprovalCard } from '../../components/ApprovalCard';
import { AskAbout } from '../../components/assistant';
import { CallRow } from '../../components/CallRow';
import { Card, Page } from '../../components/Page';
import { Loaded } from '../../components/states';
import { useId } from '../../lib/url';

function LookedAt({ evidence }: Pick<ApprovalDetail, 'evidence'>): ReactNode {
  return (
    <Card title="What the run looked at first">
      <div className="stack tight">
        {evidence.length === 0 && <p className="muted">Nothing that you can see.</p>}
        {evidence.map((call) => (
          <CallRow key={call.id} call={call} />
        ))}
      </div>
    </Card>
  );
}

export default function ApprovalPage(): ReactNode {
  const id = useId();
  const query = useApi<ApprovalDetail>(
    `/v1/approvals/${id}`,
    {},
    { live: ['approvals', 'ledger', 'objects'] },
  );
  const title = `Approval ${id}`;
  const ask = query.data && <AskAbout subject={{ type: 'approval', id, label: title }} />;
  return (
    <Page title={title} parent={{ to: '/inbox', label: 'Inbox' }} actions={ask} narrow>
      <Loaded query={query}>
        {(approval) => (
          <>
            <ApprovalCard approval={approval} />
            <LookedAt evidence={approval.evidence} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
