import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import type { Providers } from '../../api/types';
import { Badge } from '../../components/Badge';
import { DialogButton } from '../../components/DialogButton';
import { EditButton, RemoveButton } from '../../components/row-actions';
import { Loaded, Notice } from '../../components/states';
import { ProviderDialog } from './ProviderDialog';
import { ABOUT_TESTS, useProviderTest } from './ProviderTest';

function DeleteButton({ name }: { name: string }): ReactNode {
  return (
    <RemoveButton
      name={name}
      effect="The requests of its slots go to the default provider, if there is one. Chats and agents that name it will fail."
      action={() => api.call('delete-provider', { name })}
    />
  );
}

function ProviderRow({
  provider,
  children,
}: {
  provider: Providers['items'][number];
  children: ReactNode;
}): ReactNode {
  const { name, type, model, slots, fallback, readOnly } = provider;
  const test = useProviderTest({ name });
  const facts = [
    `${model} (${type})`,
    slots.join(', ') || 'no slot',
    fallback && `falls back to ${fallback}`,
  ];
  return (
    <div className="stack tight">
      <div className="row">
        <div className="fill">
          <strong>{name}</strong> {readOnly && <Badge tone="neutral">Read-only</Badge>}
          <p className="muted small">{facts.filter(Boolean).join(' · ')}</p>
          {readOnly && <p className="muted small">It is set in the server's config file or environment.</p>}
        </div>
        {test.button}
        {children}
      </div>
      {test.result}
    </div>
  );
}

/** The providers, with all that an admin can do to them. */
export function ProviderList({ inUse }: { inUse: Providers }): ReactNode {
  return (
    <Loaded query={useApi('list-stored-providers', {}, { live: ['providers'] })}>
      {({ items: stored, types }) => (
        <>
          {inUse.items.map((item) => {
            const provider = stored.find(({ name, replaced }) => name === item.name && !replaced);
            return (
              <ProviderRow key={item.name} provider={item}>
                {provider && (
                  <>
                    <EditButton
                      name={item.name}
                      dialog={(close) => <ProviderDialog {...{ provider, inUse, types }} onClose={close} />}
                    />
                    <DeleteButton name={item.name} />
                  </>
                )}
              </ProviderRow>
            );
          })}
          {stored
            .filter(({ replaced }) => replaced)
            .map(({ name }) => (
              <Notice key={name} tone="warn" action={<DeleteButton name={name} />}>
                The stored provider {name} is not used, because a read-only provider has its name.
              </Notice>
            ))}
          <div className="row">
            <p className="fill muted">
              {inUse.items.length > 0
                ? ABOUT_TESTS
                : 'Nocturne needs a model that can call tools, from a cloud service or a server of your own.'}
            </p>
            <DialogButton
              icon={Plus}
              dialog={(close) => <ProviderDialog {...{ inUse, types }} onClose={close} />}
            >
              Add provider
            </DialogButton>
          </div>
        </>
      )}
    </Loaded>
  );
}
