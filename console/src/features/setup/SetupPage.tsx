import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { State } from '../../components/Badge';
import { LinkButton } from '../../components/Button';
import { Card, Page } from '../../components/Page';
import { Loaded } from '../../components/states';
import { FirstNode, LoginTest } from './FirstNode';
import { NoProvider, ProviderTest } from './ProviderTest';
import { type Progress, useProgress } from './progress';

function Step({ title, done, children }: { title: string; done: boolean; children: ReactNode }): ReactNode {
  return (
    <Card title={title} actions={done ? <State state="done">Added</State> : <State state="to-do" />}>
      {children}
    </Card>
  );
}

function Steps({ providers, node, operator }: Progress): ReactNode {
  return (
    <>
      <Step title="1. A model provider" done={providers.length > 0}>
        {providers.length === 0 && <NoProvider />}
        {providers.map((provider) => (
          <ProviderTest key={provider.name} provider={provider} />
        ))}
      </Step>
      <Step title="2. A first node" done={node !== undefined}>
        {node ? <LoginTest node={node} /> : <FirstNode />}
      </Step>
      <Step title="3. A first operator" done={operator !== undefined}>
        {operator ? (
          <p>
            <Link to={`/operators/${operator.id}`}>{operator.name}</Link>{' '}
            {operator.enabled ? 'is keeping watch' : 'is not enabled yet'}. What it finds shows on{' '}
            <Link to="/">Now</Link>.
          </p>
        ) : (
          <div className="row">
            <p className="fill">
              An operator looks at your nodes at its own pace, and changes nothing without approval.
            </p>
            <LinkButton to="/operators/new">Create an operator</LinkButton>
          </div>
        )}
      </Step>
    </>
  );
}

export default function SetupPage(): ReactNode {
  return (
    <Page title="Set up Nocturne" summary="Three steps to start monitoring." narrow>
      <Loaded query={useProgress()}>{(progress) => <Steps {...progress} />}</Loaded>
    </Page>
  );
}
