import { CheckCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, InputError } from '../../api/http';
import { useCan } from '../../api/session';
import type { Approval, Run } from '../../api/types';
import { State } from '../../components/Badge';
import { Button } from '../../components/Button';
import { Command, Exact } from '../../components/Code';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { Notice } from '../../components/states';
import { useWaiting } from '../approvals/waiting';

function Covered({ approval }: { approval: Approval }): ReactNode {
  const { command, targets } = approval;
  const others = Object.entries(approval.arguments).filter(
    ([, value]) => command === null || value !== command,
  );
  return (
    <div className="stack tight">
      <div className="row">
        <strong>{approval.function}</strong> <State state={approval.class} />
        <Exact
          text={targets.map(({ name, endpoint }) => (endpoint ? `${name} (${endpoint})` : name)).join(', ')}
        />
      </div>
      {command !== null && <Command text={command} />}
      <Exact text={others.map(([name, value]) => `${name}: ${JSON.stringify(value)}`).join('\n')} />
    </div>
  );
}

function Review({ listed, onClose }: { listed: Approval[]; onClose(): void }): ReactNode {
  const { values, field } = useForm({ ticket: '' });
  // Show the field later. Otherwise it would take the focus, and Enter would approve commands that nobody had
  // read.
  const [needsTicket, setNeedsTicket] = useState(false);
  const approve = async (): Promise<void> => {
    const ticket = values.ticket.trim() || undefined;
    try {
      await api.call('approve-calls', { ids: listed.map(({ id }) => id), ticket });
    } catch (error) {
      if (error instanceof InputError && error.issues.some(({ path }) => path === 'ticket'))
        setNeedsTicket(true);
      throw error;
    }
  };
  return (
    <FormDialog
      title={`Approve these ${listed.length} calls?`}
      submit="Approve all"
      onSubmit={approve}
      onClose={onClose}
    >
      {[...new Set(listed.flatMap(({ warnings }) => warnings))].map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      {listed.map((approval) => (
        <Covered key={approval.id} approval={approval} />
      ))}
      {needsTicket && (
        <TextField
          label="Ticket"
          hint="It is recorded with each of these."
          maxLength={100}
          {...field('ticket')}
        />
      )}
    </FormDialog>
  );
}

export function ApproveAll({ run }: { run: Run }): ReactNode {
  const can = useCan();
  // Fixed when the dialog opens, so that a request that arrives later is not approved unread.
  const [listed, setListed] = useState<Approval[]>();
  const pending = (useWaiting().data?.approvals ?? [])
    .filter(({ id }) => run.approvalIds.includes(id))
    .toReversed();
  const allowed = can('approve') || pending.every((approval) => approval.class !== 'write');
  return (
    <>
      {pending.length > 1 && allowed && (
        <Button icon={CheckCheck} onClick={() => setListed(pending)}>
          Approve all {pending.length}…
        </Button>
      )}
      {listed && <Review listed={listed} onClose={() => setListed(undefined)} />}
    </>
  );
}
