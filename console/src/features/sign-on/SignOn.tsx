import type { ReplyOf } from '../../api/types';
import './sign-on.css';
import { Fingerprint, Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { DialogButton } from '../../components/DialogButton';
import { Card, Facts } from '../../components/Page';
import { RemoveButton } from '../../components/row-actions';
import { Empty, Loaded, Notice } from '../../components/states';
import { Time } from '../../components/Time';
import { type Provider, ProviderDialog } from './ProviderDialog';

function NeedsAddress(): ReactNode {
  const adopt = (
    <ActionButton
      action={() => api.call('change-setting', { name: 'Server.PublicUrl', value: location.origin })}
    >
      Use {location.origin}
    </ActionButton>
  );
  return (
    <Notice tone="warn" action={adopt}>
      The provider sends people back to Nocturne, so <code>Server.PublicUrl</code> has to be set first.
    </Notice>
  );
}

function Details({ provider, redirectUri }: { provider: Provider; redirectUri: string | null }): ReactNode {
  const { issuer, clientId, scopes, groupsClaim, sessionHours, mappings, lastFailure, lastFailureAt } =
    provider;
  const groups = mappings.map(({ claim, group }) => (
    <div key={`${claim} ${group}`}>
      <code>{claim}</code> gives {group}
    </div>
  ));
  return (
    <>
      {lastFailureAt && (
        <Notice tone="warn">
          The last failure, <Time at={lastFailureAt} />: {lastFailure}
        </Notice>
      )}
      <Facts
        facts={{
          Issuer: issuer,
          'Redirect URI': redirectUri,
          'Client ID': clientId,
          Scopes: scopes,
          'A session lasts': `${sessionHours} h`,
          'Tokens last unconfirmed': `${provider.confirmHours} h`,
          'Offline access': provider.offlineAccess,
          'Groups claim': groupsClaim,
          Groups: groups.length > 0 ? groups : 'None is mapped, so nobody can log in this way',
        }}
      />
    </>
  );
}

function Settings({ provider, redirectUri }: ReplyOf<'get-sso'>): ReactNode {
  const actions = (
    <>
      {provider && (
        <RemoveButton
          verb="Turn off"
          name="single sign-on"
          effect="The sessions of its users end. Their accounts stay. Their API tokens and work stop when their last confirmation runs out."
          action={() => api.call('remove-sso')}
        />
      )}
      <DialogButton
        icon={provider ? Pencil : Plus}
        disabled={!redirectUri}
        dialog={(close) => <ProviderDialog provider={provider} onClose={close} />}
      >
        {provider ? 'Edit' : 'Set up'}
      </DialogButton>
    </>
  );
  return (
    <Card title="Single sign-on" actions={actions}>
      {!redirectUri && <NeedsAddress />}
      {provider ? (
        <Details provider={provider} redirectUri={redirectUri} />
      ) : (
        <Empty icon={Fingerprint} title="People log in with local passwords">
          Register Nocturne with an OpenID Connect provider as a web application
          {redirectUri && (
            <>
              , with the redirect URI <code>{redirectUri}</code>
            </>
          )}
          .
        </Empty>
      )}
    </Card>
  );
}

export function SignOn(): ReactNode {
  const query = useApi('get-sso', {}, { live: ['settings'] });
  return <Loaded query={query}>{(view) => <Settings {...view} />}</Loaded>;
}
