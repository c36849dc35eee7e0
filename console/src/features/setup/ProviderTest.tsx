import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useAction } from '../../api/queries';
import type { Providers } from '../../api/types';
import { Button } from '../../components/Button';
import { Notice } from '../../components/states';

export function NoProvider(): ReactNode {
  return (
    <p>
      Providers are set on the server, so that no key passes through a browser. Start Nocturne again with one
      of <code>ANTHROPIC_API_KEY</code>, <code>OPENAI_API_KEY</code>, <code>MISTRAL_API_KEY</code> or{' '}
      <code>OLLAMA_HOST</code> set, or with <code>--config FILE</code>, where the file has an{' '}
      <code>[AI/Provider/&lt;name&gt;]</code> section. This page updates when a provider is found.
    </p>
  );
}

export function ProviderTest({ provider }: { provider: Providers['items'][number] }): ReactNode {
  const { name, type, model } = provider;
  const { mutate, data, error, isPending } = useAction(() => api.call('check-provider', { name }));
  return (
    <div className="stack tight">
      <div className="row">
        <p className="fill">
          <strong>{name}</strong>{' '}
          <span className="muted">
            {model} ({type})
          </span>
        </p>
        <Button disabled={isPending} onClick={() => mutate()}>
          {isPending ? 'Testing…' : 'Test a tool call'}
        </Button>
      </div>
      {error && <Notice tone="bad">{error.message}</Notice>}
      {data && (
        <Notice tone={data.ok ? 'good' : 'bad'}>
          <p>{data.detail}</p>
          {data.fix && <p>{data.fix}</p>}
        </Notice>
      )}
    </div>
  );
}
