import { Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useCan } from '../../api/session';
import type { ItemOf, ReplyOf, Right } from '../../api/types';
import { useUsers } from '../../api/whole-lists';
import { ActionButton } from '../../components/ActionButton';
import { Button } from '../../components/Button';
import { Output } from '../../components/Code';
import { ChoicesField } from '../../components/compound-fields';
import { Dialog } from '../../components/Dialog';
import { Form, useForm } from '../../components/Form';
import { SelectField, TextField } from '../../components/fields';
import { PageLink } from '../../components/PageLink';
import { Notice } from '../../components/states';
import { RIGHT_OPTIONS } from './rights';

export type Token = ItemOf<'list-tokens'>;
export type Revocation = ReplyOf<'revoke-token'>;

const DAY_MS = 86_400_000;
const LIFETIMES = [
  { value: '30', label: 'In 30 days' },
  { value: '90', label: 'In 90 days' },
  { value: '365', label: 'In a year' },
  { value: '', label: 'Never' },
];

function TokenForm({
  forOthers,
  onIssued,
  onCancel,
}: {
  forOthers: boolean;
  onIssued(secret: string): void;
  onCancel(): void;
}): ReactNode {
  const can = useCan();
  const { field, values } = useForm({
    name: '',
    userId: '',
    days: null as string | null,
    rights: [] as Right[],
  });
  // Monitoring must not stop after 90 days unless somebody chose that.
  const days = values.days ?? (values.rights.join() === 'send-alerts' ? '' : '90');
  const users = (useUsers().data ?? []).filter(({ builtIn, enabled }) => enabled && !builtIn);
  const owners = [
    { value: '', label: 'You' },
    ...users.map(({ id, username }) => ({ value: String(id), label: username })),
  ];
  const create = async (): Promise<void> => {
    const { name, userId, rights } = values;
    const { token } = await api.call('create-token', {
      name,
      userId: Number(userId) || undefined,
      rights: rights.length > 0 ? rights : undefined,
      expiresAt: days ? new Date(Date.now() + Number(days) * DAY_MS).toISOString() : undefined,
    });
    onIssued(token);
  };
  return (
    <Form submit="Create" onSubmit={create} onCancel={onCancel}>
      <TextField label="What it is for" required maxLength={100} autoComplete="off" {...field('name')} />
      <div className="columns">
        {forOthers && <SelectField label="Acts as" options={owners} {...field('userId')} />}
        <SelectField label="Expires" options={LIFETIMES} {...field('days')} value={days} />
      </div>
      <ChoicesField
        label="Only these rights"
        hint="With none ticked, it has all the rights of its user."
        options={RIGHT_OPTIONS.filter(({ value }) => can(value))}
        {...field('rights')}
      />
    </Form>
  );
}

/** Only the dialog holds the secret, so it is gone when the dialog closes. */
function Secret({ secret, onClose }: { secret: string; onClose(): void }): ReactNode {
  return (
    <>
      <Notice tone="warn">Copy it now. It is not shown again.</Notice>
      <Output value={secret} />
      <div className="row">
        {isSecureContext && (
          <ActionButton
            variant="primary"
            icon={Copy}
            action={() => navigator.clipboard.writeText(secret)}
            done="Copied"
          >
            Copy
          </ActionButton>
        )}
        <Button autoFocus onClick={onClose}>
          Done
        </Button>
      </div>
    </>
  );
}

export function TokenDialog({ forOthers, onClose }: { forOthers: boolean; onClose(): void }): ReactNode {
  const [secret, setSecret] = useState<string>();
  return (
    <Dialog title="New API token" onClose={onClose}>
      {secret ? (
        <Secret secret={secret} onClose={onClose} />
      ) : (
        <TokenForm forOthers={forOthers} onIssued={setSecret} onCancel={onClose} />
      )}
    </Dialog>
  );
}

export function RotateDialog({ token, onClose }: { token: Token; onClose(): void }): ReactNode {
  const [secret, setSecret] = useState<string>();
  const rotate = async (): Promise<void> =>
    setSecret((await api.call('rotate-token', { id: token.id })).token);
  return (
    <Dialog title={`Rotate ${token.name}`} onClose={onClose}>
      {secret ? (
        <Secret secret={secret} onClose={onClose} />
      ) : (
        <Form submit="Rotate" onSubmit={rotate} onCancel={onClose}>
          <p>
            It gets a new secret, and the old one is refused from now on. The tokens and work that it made go
            on.
          </p>
        </Form>
      )}
    </Dialog>
  );
}

export function RevokedDialog({ outcome, onClose }: { outcome: Revocation; onClose(): void }): ReactNode {
  const { revoked, held, approvalsWithdrawn } = outcome;
  return (
    <Dialog title="Revoked" onClose={onClose}>
      <ul>
        {revoked.map(({ id, name, username }) => (
          <li key={id}>
            The token {name} of {username} is revoked.
          </li>
        ))}
        {held.map(({ id, description, owner }) => (
          <li key={`hold ${id}`}>
            <PageLink to="/holds">Held for {owner}</PageLink>: {description}
          </li>
        ))}
        {approvalsWithdrawn > 0 && <li>Approvals withdrawn: {approvalsWithdrawn}.</li>}
      </ul>
      <div className="row">
        <Button autoFocus onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
