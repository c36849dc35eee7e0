import { BellRing, Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import { Badge } from '../../components/Badge';
import { DialogButton } from '../../components/DialogButton';
import { Card } from '../../components/Page';
import { Empty, Loaded } from '../../components/states';
import { Row } from '../../components/Table';
import { counted } from '../../lib/format';
import type { TabProps } from '../estate/object-tab';
import { EscalationDialog, type Policy } from './EscalationDialog';

function Steps({ steps }: Policy): ReactNode {
  if (steps.length === 0) {
    return (
      <Empty icon={BellRing} title="No escalation policy applies">
        A policy says who is told, and after how long, when nobody acknowledges an incident or answers an
        approval.
      </Empty>
    );
  }
  return (
    <ul className="rows">
      {steps.map(({ afterMinutes, notify, channel, problem }) => (
        <Row
          key={`${afterMinutes} ${notify} ${channel}`}
          lead={<Badge>{afterMinutes === 0 ? 'At once' : `After ${counted(afterMinutes, 'minute')}`}</Badge>}
          detail={problem}
          end={problem && <Badge tone="bad">Needs attention</Badge>}
        >
          {[...notify, ...(channel ? [`the channel ${channel}`] : [])].join(', ')}
        </Row>
      ))}
    </ul>
  );
}

export default function EscalationTab({ object }: TabProps): ReactNode {
  const admin = useCan()('administer');
  return (
    <Loaded query={useApi('get-escalation-policy', { object: object.id })}>
      {(policy) => (
        <Card
          title={policy.inherited ? 'Escalation policy, from a container further up' : 'Escalation policy'}
          flush
          actions={
            admin && (
              <DialogButton
                icon={Pencil}
                dialog={(close) => <EscalationDialog object={object} policy={policy} onClose={close} />}
              >
                {policy.inherited ? 'Set its own' : 'Edit policy'}
              </DialogButton>
            )
          }
        >
          <Steps {...policy} />
        </Card>
      )}
    </Loaded>
  );
}
