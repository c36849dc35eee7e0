import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import { useObjectParam } from '../../components/object-param';
import { Page } from '../../components/Page';
import { Notice } from '../../components/states';
import { formatCount } from '../../lib/format';
import { Explorer } from './Explorer';

const POLL_MS = 10_000;

function Listeners(): ReactNode {
  const { data } = useApi('list-log-listeners', {}, { live: ['settings'], pollMs: POLL_MS });
  if (data?.items.length === 0) {
    return (
      <Notice tone="info">
        Nothing listens for syslog or traps. Set <code>Logs.ListenAddress</code> and a port in{' '}
        <Link to="/admin/settings">Settings</Link>.
      </Notice>
    );
  }
  return data?.items.map(({ machine, kind, address, error, dropped, refused }) => {
    const losses = `${formatCount(dropped)} dropped, ${formatCount(refused)} refused.`;
    return (
      (error || dropped + refused > 0) && (
        <Notice key={`${machine} ${kind}`} tone={error ? 'bad' : 'warn'}>
          {kind} on {address} of {machine}: {error ?? losses}
        </Notice>
      )
    );
  });
}

export default function LogsPage(): ReactNode {
  const can = useCan();
  const [scope, picker] = useObjectParam('scope', 'Within');
  return (
    <Page title="Logs">
      {can('administer') && <Listeners />}
      <Explorer objectId={scope}>{picker}</Explorer>
    </Page>
  );
}
