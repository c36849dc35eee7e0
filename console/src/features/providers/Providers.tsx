import type { ReactNode } from 'react';
import { useApi } from '../../api/queries';
import { Card, Facts } from '../../components/Page';
import { Loaded } from '../../components/states';
import { ProviderList } from './ProviderList';

export function Providers(): ReactNode {
  return (
    <Loaded query={useApi('list-providers')}>
      {(inUse) => (
        <div className="stack">
          <Card title="Providers">
            <ProviderList inUse={inUse} />
          </Card>
          <Card title="Slots">
            <Facts
              facts={Object.fromEntries(
                inUse.slots.map(({ name, provider }) => [name, provider ?? 'No provider']),
              )}
            />
            <p className="muted">To move a slot, edit the provider that should serve it.</p>
          </Card>
        </div>
      )}
    </Loaded>
  );
}
