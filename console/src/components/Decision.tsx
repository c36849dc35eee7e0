import { Check, ShieldOff, X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { api } from '../api/http';
import { useApi } from '../api/queries';
import { useCan, useSession } from '../api/session';
import type { ApprovalDetail } from '../api/types';
import { ActionButton } from './ActionButton';
import { Button } from './Button';
import { FormDialog, useForm } from './Form';
import { NumberField, TextField } from './fields';
import { Loaded, Notice } from './states';

/** The button is disabled at first, so that a click meant for the previous content cannot approve. */
const ARMED_AFTER_MS = 500;
/**
 * Each target gets its own override and alert. With more targets than this, users should override on a
 * container.
 */
const MOST_OVERRIDES = 8;

interface Props {
  approval: ApprovalDetail;
}

function Override({ approval: { targets } }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const { values, field } = useForm({ reason: '', minutes: 60 });
  const lift = async (): Promise<void> => {
    for (const { id } of targets) await api.call('override-change-policy', { ...values, id });
  };
  return (
    <div>
      <Button icon={ShieldOff} onClick={() => setOpen(true)}>
        Emergency override…
      </Button>
      {open && (
        <FormDialog
          title="Emergency override"
          submit="Lift the policy"
          danger
          onSubmit={lift}
          onClose={() => setOpen(false)}
        >
          <p>
            This lifts every change policy for {targets.map(({ name }) => name).join(', ')}. It is audited,
            and all approvers are told. Each change still needs its approval.
          </p>
          <TextField label="Reason" required maxLength={500} {...field('reason')} />
          <NumberField label="Minutes" min={1} max={1440} {...field('minutes')} />
        </FormDialog>
      )}
    </div>
  );
}

function Policy({ approval }: Props): ReactNode {
  const can = useCan();
  const { barred, override, needsSecondApprover } = approval.policy;
  return (
    <>
      {barred && <Notice tone="bad">{barred}</Notice>}
      {barred && can('administer') && approval.targets.length <= MOST_OVERRIDES && (
        <Override approval={approval} />
      )}
      {override && (
        <Notice tone="warn">An emergency override has lifted the change policy: {override}</Notice>
      )}
      {needsSecondApprover && (
        <Notice tone="info">
          {approval.firstApprover
            ? `${approval.firstApprover} has approved. A second person must also approve.`
            : 'Two different people must approve this.'}
        </Notice>
      )}
    </>
  );
}

function Reject({ approval }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const { values, field } = useForm({ reason: '' });
  const reject = (): Promise<unknown> => api.call('reject-call', { ...values, id: approval.id });
  return (
    <>
      <Button variant="danger" icon={X} onClick={() => setOpen(true)}>
        Reject…
      </Button>
      {open && (
        <FormDialog
          title={approval.groupIds.length > 0 ? 'Reject all these calls' : 'Reject this call'}
          submit="Reject"
          danger
          onSubmit={reject}
          onClose={() => setOpen(false)}
        >
          <TextField label="Reason" hint="Optional. The model reads it." rows={3} {...field('reason')} />
        </FormDialog>
      )}
    </>
  );
}

/** Approves all of these at once, under the strictest of their policies. Rejecting one rejects the rest. */
export function Choices({ approvals }: { approvals: [ApprovalDetail, ...ApprovalDetail[]] }): ReactNode {
  const approval =
    approvals.find(({ policy }) => policy.barred) ??
    approvals.find(({ policy }) => policy.needsSecondApprover) ??
    approvals[0];
  const { userName } = useSession();
  const { values, field } = useForm({ ticket: '' });
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARMED_AFTER_MS);
    return () => clearTimeout(timer);
  }, []);

  const { barred, needsSecondApprover } = approval.policy;
  const whyNot = approvals.find((one) => one.whyNotApprove)?.whyNotApprove;
  const mayApprove = !whyNot;
  const ticket = values.ticket.trim() || undefined;
  const asksForTicket = mayApprove && approvals.some((one) => one.policy.needsTicket && !one.ticket);
  const blocked =
    Boolean(barred) ||
    (asksForTicket && !ticket) ||
    (needsSecondApprover && approval.firstApprover === userName);
  const approve = (): Promise<unknown> =>
    approvals.length > 1
      ? api.call('approve-calls', { ids: approvals.map(({ id }) => id), ticket })
      : api.call('approve-call', { id: approval.id, ticket });
  return (
    <>
      <Policy approval={approval} />
      {asksForTicket && (
        <TextField
          label="Ticket"
          hint="The change policy requires one."
          maxLength={100}
          {...field('ticket')}
        />
      )}
      {whyNot && <p className="muted">It waits for somebody with the right to approve. {whyNot}.</p>}
      <div className="decision">
        {mayApprove && (
          <ActionButton variant="primary" icon={Check} disabled={!armed || blocked} action={approve}>
            {approvals.length > 1 ? `Approve all ${approvals.length}` : 'Approve'}
          </ActionButton>
        )}
        {approval.mayReject && <Reject approval={approval} />}
      </div>
    </>
  );
}

/** What the change policy asks of a pending approval, and the buttons that decide it. */
export function Decision({ approvalId }: { approvalId: number }): ReactNode {
  // Poll, because no row changes when a freeze ends or an override expires.
  const query = useApi(
    'get-approval',
    { id: approvalId },
    { live: ['approvals', 'ledger', 'objects'], pollMs: 30_000 },
  );
  return <Loaded query={query}>{(approval) => <Choices key={approval.id} approvals={[approval]} />}</Loaded>;
}
