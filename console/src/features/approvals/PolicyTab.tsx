import { Pencil, Siren } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import { ActionButton } from '../../components/ActionButton';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { NumberField, TextField } from '../../components/fields';
import { Card, Facts } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { TimeLeft } from '../../components/Time';
import { formatSeconds, formatTime } from '../../lib/format';
import type { TabProps } from '../estate/object-tab';
import { type Freeze, type Policy, PolicyDialog } from './PolicyDialog';

/** Freezes begin and overrides end at set times with no live update, so the policy is polled. */
const REFRESH_MS = 15_000;

type Props = TabProps & { policy: Policy };

function OverrideDialog({ object, onClose }: TabProps & { onClose(): void }): ReactNode {
  const { field, values } = useForm({ reason: '', minutes: 60 });
  const lift = (): Promise<unknown> => api.call('override-change-policy', { ...values, id: object.id });
  return (
    <FormDialog title="Emergency override" submit="Lift the policy" danger onSubmit={lift} onClose={onClose}>
      <p>
        This lifts every change policy for {object.name} and all below it. Changes still need approval. The
        approvers are told, and your reason goes into the audit log.
      </p>
      <TextField label="Reason" required maxLength={500} {...field('reason')} />
      <NumberField label="Minutes" min={1} max={1440} {...field('minutes')} />
    </FormDialog>
  );
}

function InEffect({ object, policy: { inEffect, override } }: Props): ReactNode {
  const admin = useCan()('administer');
  const { barred, needsTicket, needsSecondApprover } = inEffect;
  const restricted = barred || needsTicket || needsSecondApprover;
  const end = admin && (
    <ActionButton
      action={() => api.call('override-change-policy', { id: object.id, reason: 'Ended early', minutes: 0 })}
    >
      End now
    </ActionButton>
  );
  const lift = admin && !override && (
    <DialogButton
      variant="danger"
      icon={Siren}
      dialog={(close) => <OverrideDialog object={object} onClose={close} />}
    >
      Emergency override
    </DialogButton>
  );
  return (
    <Card title="In effect now" actions={lift}>
      {override && (
        <Notice tone="warn" action={end}>
          Overridden, <TimeLeft until={override.until} />: {override.reason}
        </Notice>
      )}
      {!override && inEffect.override && (
        <Notice tone="warn">Overridden further up: {inEffect.override}</Notice>
      )}
      {barred && <Notice tone="bad">{barred}</Notice>}
      {needsTicket && <Notice tone="info">An approval must name a ticket.</Notice>}
      {needsSecondApprover && <Notice tone="info">Two different people must approve a change.</Notice>}
      {!restricted && <p>No policy restricts changes here, beyond the usual approval.</p>}
      <p className="muted">This includes the policies of the containers above it.</p>
    </Card>
  );
}

function describe(freeze: Freeze): string {
  if ('from' in freeze) return `${formatTime(freeze.from)} to ${formatTime(freeze.until)}`;
  return `${formatSeconds(freeze.minutes * 60, 3)} from each "${freeze.cron}", ${freeze.timezone}`;
}

function OwnPolicy({ object, policy }: Props): ReactNode {
  const edit = useCan()('administer') && (
    <DialogButton
      icon={Pencil}
      dialog={(close) => <PolicyDialog object={object} policy={policy} onClose={close} />}
    >
      Edit policy
    </DialogButton>
  );
  const freezes = policy.freezes.map((freeze) => (
    <p key={JSON.stringify(freeze)}>
      <strong>{freeze.name}</strong>: {describe(freeze)}
    </p>
  ));
  return (
    <Card title="Its own policy" actions={edit}>
      <Facts
        facts={{
          'Read-only': policy.readOnly ? 'Yes' : 'No',
          Ticket: policy.requireTicket ? 'Required' : 'Not required',
          'Second approver': policy.secondApprover ? 'Required' : 'Not required',
          Freezes: freezes.length > 0 ? freezes : 'None',
        }}
      />
    </Card>
  );
}

export default function PolicyTab({ object }: TabProps): ReactNode {
  const query = useApi('get-change-policy', { id: object.id }, { pollMs: REFRESH_MS });
  return (
    <Loaded query={query}>
      {(policy) => (
        <div className="columns">
          <InEffect object={object} policy={policy} />
          <OwnPolicy object={object} policy={policy} />
        </div>
      )}
    </Loaded>
  );
}
