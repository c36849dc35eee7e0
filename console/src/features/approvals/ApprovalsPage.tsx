import { Hand } from 'lucide-react';
import type { ReactNode } from 'react';
import { useList } from '../../api/queries';
import type { Approval } from '../../api/types';
import { Filter } from '../../components/filters';
import { Card, Page } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { useParam } from '../../lib/url';
import { InboxTabs } from '../inbox/InboxTabs';
import { ApprovalRow } from './WaitingList';

const STATES: Approval['state'][] = ['pending', 'approved', 'rejected', 'expired', 'withdrawn'];

export default function ApprovalsPage(): ReactNode {
  const [state, setState] = useParam('state');
  const approvals = useList('list-approvals', { state }, { live: ['approvals', 'ledger', 'alarms', 'runs'] });
  const empty = (
    <Empty icon={Hand} title={`No ${state} approvals`}>
      A run asks for approval before each change.
    </Empty>
  );
  return (
    <Page title="Inbox">
      <InboxTabs />
      <Card
        title="Approvals"
        flush
        actions={<Filter label="State" value={state} onChange={setState} options={STATES} />}
      >
        <Paged list={approvals} empty={empty}>
          {(items) => (
            <ul className="rows">
              {items.map((approval) => (
                <ApprovalRow key={approval.id} approval={approval} />
              ))}
            </ul>
          )}
        </Paged>
      </Card>
    </Page>
  );
}
