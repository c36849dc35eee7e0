import { PlugZap } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useAction, useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import type { ItemOf } from '../../api/types';
import { useCredentials } from '../../api/whole-lists';
import { Button } from '../../components/Button';
import { Card, Facts } from '../../components/Page';
import { Notice } from '../../components/states';
import { counted } from '../../lib/format';
import type { TabProps } from './object-tab';
import { type ObjectDetails, PLATFORM_NAMES } from './objects';

const FAILURES_SHOWN = 20;

const LOGINS: Record<ObjectDetails['login'], string> = {
  own: 'Its own',
  shared: 'Shared',
  inherited: 'Inherited from a container',
  none: 'None',
};

type Check = ItemOf<'check-nodes'>;

function NodeResult({ login, privileged, platform, problem }: Check): ReactNode {
  if (!login) return <Notice tone="bad">The login failed. {problem}</Notice>;
  return (
    <Notice tone={problem ? 'warn' : 'good'}>
      Logged in{platform && ` to ${PLATFORM_NAMES[platform]}`}, {privileged ? 'with' : 'without'} enable or
      sudo. {problem}
    </Notice>
  );
}

function ContainerResult({ checks }: { checks: Check[] }): ReactNode {
  const troubled = checks.filter(({ login, problem }) => !login || problem);
  return (
    <Notice tone={troubled.length > 0 ? 'warn' : 'good'}>
      Logged in to {checks.filter(({ login }) => login).length} of {counted(checks.length, 'node')}.
      {troubled.slice(0, FAILURES_SHOWN).map(({ id, name, problem }) => (
        <p key={id}>
          <Link to={`/objects/${id}`}>{name}</Link>: {problem}
        </p>
      ))}
      {troubled.length > FAILURES_SHOWN && <p>And {troubled.length - FAILURES_SHOWN} more.</p>}
    </Notice>
  );
}

function JumpHost({ id }: { id: number }): ReactNode {
  const { data } = useApi('get-object', { object: id });
  return <Link to={`/objects/${id}`}>{data?.name ?? `Object ${id}`}</Link>;
}

export function LoginCard({ object }: TabProps): ReactNode {
  const can = useCan();
  const isNode = object.class === 'node';
  const selector = isNode ? { names: [object.id] } : { container: object.id };
  const check = useAction(() => api.call('check-nodes', selector));
  const shared = useCredentials().data?.find(({ id }) => id === object.credentialId);
  const { port = 22, jumpHostId, legacyAlgorithms, consoleServer } = object.ssh;
  const checks = check.data?.items;
  const button = can('administer') && (
    <Button icon={PlugZap} disabled={check.isPending} onClick={() => check.mutate()}>
      {isNode ? 'Check login' : 'Check every login'}
    </Button>
  );
  return (
    <Card title="SSH" actions={button}>
      <Facts
        facts={{
          Login: shared ? `Shared: ${shared.name} (${shared.username})` : LOGINS[object.login],
          Port: isNode && port,
          'Jump host': jumpHostId && <JumpHost id={jumpHostId} />,
          Algorithms: legacyAlgorithms && 'SHA-1 and CBC are offered too',
          'Console server': consoleServer && 'The port leads to a serial console',
        }}
      />
      {check.isPending && <Notice tone="info">Logging in…</Notice>}
      {check.error && <Notice tone="bad">{check.error.message}</Notice>}
      {checks && (isNode && checks[0] ? <NodeResult {...checks[0]} /> : <ContainerResult checks={checks} />)}
    </Card>
  );
}
