import type { ReactNode } from 'react';
import { useCan } from '../../api/session';
import { State } from '../../components/Badge';
import { LinkButton } from '../../components/Button';
import { Card, Page } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { ConnectButton } from '../alerts/ConnectDialog';
import { keyOf, LatestAlert, SenderState, useSenders } from '../alerts/senders';
import { ProviderList } from '../providers/ProviderList';
import { FirstNode, LoginTest } from './FirstNode';
import { OperatorStatus } from './OperatorStatus';
import { type Progress, useProgress } from './progress';

function Step({ title, done, children }: { title: string; done: boolean; children: ReactNode }): ReactNode {
  return (
    <Card title={title} actions={done ? <State state="done">Added</State> : <State state="to-do" />}>
      {children}
    </Card>
  );
}

function MonitoringStep(): ReactNode {
  const senders = useSenders().data?.items ?? [];
  return (
    <Step title="4. Your monitoring, if you have any" done={senders.length > 0}>
      {senders.map((sender) => (
        <div key={keyOf(sender)} className="row">
          <p className="fill">
            <strong>{sender.name}</strong> <LatestAlert {...sender} />
          </p>
          <SenderState {...sender} />
        </div>
      ))}
      <div className="row">
        <p className="fill muted">Its alerts become alarms, and wake the operators.</p>
        <ConnectButton />
      </div>
    </Step>
  );
}

function Steps({ providers, node, operator }: Progress): ReactNode {
  return (
    <>
      <Step title="1. A model provider" done={providers.items.length > 0}>
        <ProviderList inUse={providers} />
      </Step>
      <Step title="2. A first node" done={node !== undefined}>
        {node ? <LoginTest node={node} /> : <FirstNode />}
      </Step>
      <Step title="3. A first operator" done={operator !== undefined}>
        {operator ? (
          <OperatorStatus operator={operator} />
        ) : (
          <div className="row">
            <p className="fill">
              An operator looks at your nodes at its own pace, and changes nothing without approval.
            </p>
            <LinkButton to="/operators/new">Create an operator</LinkButton>
          </div>
        )}
      </Step>
      <MonitoringStep />
    </>
  );
}

export default function SetupPage(): ReactNode {
  const can = useCan();
  const progress = useProgress();
  return (
    <Page title="Set up Nocturne" summary="Nothing here needs a restart." narrow>
      {can('administer') ? (
        <Loaded query={progress}>{(data) => <Steps {...data} />}</Loaded>
      ) : (
        <Notice tone="info">Only an administrator can set up Nocturne.</Notice>
      )}
    </Page>
  );
}
