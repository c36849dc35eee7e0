import { Cpu, Stethoscope } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useAction, useApi } from '../../api/queries';
import type { Providers as ProviderList } from '../../api/types';
import { State } from '../../components/Badge';
import { Button } from '../../components/Button';
import { Card, Facts } from '../../components/Page';
import { Empty, Loaded, Notice } from '../../components/states';

function ProviderCard({ name, type, model, slots, fallback }: ProviderList['items'][number]): ReactNode {
  const check = useAction(() => api.call('check-provider', { name }));
  const button = (
    <Button icon={Stethoscope} disabled={check.isPending} onClick={() => check.mutate()}>
      Check
    </Button>
  );
  return (
    <Card title={name} actions={button}>
      <Facts
        facts={{ Type: type, Model: model, Slots: slots.join(', ') || 'None', 'Falls back to': fallback }}
      />
      {check.isIdle && (
        <p className="muted">
          A check has it call a tool, read the result and accept every tool. It costs about 30,000 input
          tokens.
        </p>
      )}
      {check.isPending && <Notice tone="info">Waiting for the model…</Notice>}
      {check.error && <Notice tone="bad">{check.error.message}</Notice>}
      {check.data && (
        <Notice tone={check.data.ok ? 'good' : 'bad'}>
          <strong>{check.data.ok ? 'It works.' : 'It does not work.'}</strong> {check.data.detail}
          {check.data.fix && <p>{check.data.fix}</p>}
        </Notice>
      )}
    </Card>
  );
}

function ProviderCards({ items, slots }: ProviderList): ReactNode {
  if (items.length === 0) {
    return (
      <Empty icon={Cpu} title="No provider is configured">
        Name one in the config file, or set a variable such as <code>ANTHROPIC_API_KEY</code> or{' '}
        <code>OLLAMA_HOST</code>. Then start Nocturne again.
      </Empty>
    );
  }
  const states = slots.map(({ name, served }) => [
    name,
    <State key={name} state={served ? 'enabled' : 'disabled'}>
      {served ? 'Served' : 'No provider'}
    </State>,
  ]);
  return (
    <div className="columns">
      <div className="stack">
        {items.map((provider) => (
          <ProviderCard key={provider.name} {...provider} />
        ))}
      </div>
      <Card title="Slots">
        <Facts facts={Object.fromEntries(states)} />
      </Card>
    </div>
  );
}

export function Providers(): ReactNode {
  return <Loaded query={useApi('list-providers')}>{(list) => <ProviderCards {...list} />}</Loaded>;
}
