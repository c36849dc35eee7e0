import { Check, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { api } from '../api/http';
import { useCan } from '../api/session';
import type { Approval } from '../api/types';
import { counted } from '../lib/format';
import { ActionButton } from './ActionButton';
import { State } from './Badge';
import { Button } from './Button';
import { Command, Exact, hasUnseen } from './Code';
import { FormDialog, useForm } from './Form';
import { TextField } from './fields';
import { Markdown } from './Markdown';
import { Card, Facts } from './Page';
import { Notice } from './states';
import { Time, TimeLeft } from './Time';

const TARGETS_SHOWN = 8;

function Targets({ targets }: Pick<Approval, 'targets'>): ReactNode {
  const lines = targets.map(({ id, name, endpoint }) => (
    <div key={id}>
      <Link to={`/objects/${id}`}>
        <Exact text={name} />
      </Link>{' '}
      <small>{endpoint && <Exact text={endpoint} />}</small>
    </div>
  ));
  if (lines.length <= TARGETS_SHOWN) return lines;
  return (
    <>
      {lines.slice(0, TARGETS_SHOWN)}
      <details>
        <summary>and {counted(lines.length - TARGETS_SHOWN, 'more target')}</summary>
        {lines.slice(TARGETS_SHOWN)}
      </details>
    </>
  );
}

/** The approval covers every argument, so each is shown unless the command or a target already says it. */
function otherArguments({ arguments: given, command, targets }: Approval): [string, string][] {
  const shown = [command, ...(targets.length === 1 ? [targets[0]?.name] : [])];
  return Object.entries(given)
    .filter(([, value]) => typeof value !== 'string' || !shown.includes(value))
    .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]);
}

function Decision({ approval }: { approval: Approval }): ReactNode {
  const [rejecting, setRejecting] = useState(false);
  const { values, field } = useForm({ reason: '' });
  const path = `/v1/approvals/${approval.id}`;
  return (
    <div className="decision">
      <ActionButton variant="primary" icon={Check} action={() => api.post(`${path}/approve`)}>
        Approve
      </ActionButton>
      <Button variant="danger" icon={X} onClick={() => setRejecting(true)}>
        Reject…
      </Button>
      {rejecting && (
        <FormDialog
          title="Reject this call"
          submit="Reject"
          danger
          onSubmit={() => api.post(`${path}/reject`, values)}
          onClose={() => setRejecting(false)}
        >
          <TextField label="Reason" hint="Optional. The model reads it." rows={3} {...field('reason')} />
        </FormDialog>
      )}
    </div>
  );
}

/** All that an approval covers, and the buttons that decide it. `children` stand just above those. */
export function ApprovalCard({
  approval,
  children,
}: {
  approval: Approval;
  children?: ReactNode;
}): ReactNode {
  const can = useCan();
  const { id, command, targets, decidedAt } = approval;
  const pending = approval.state === 'pending';
  const others = otherArguments(approval);
  const status = (
    <State state={approval.state}>{pending ? <TimeLeft until={approval.expiresAt} /> : undefined}</State>
  );
  return (
    <Card title={`Approval ${id}: ${approval.function}`} actions={status}>
      {pending &&
        approval.warnings.map((warning) => (
          <Notice key={warning} tone="warn">
            {warning}
          </Notice>
        ))}
      {[command ?? '', ...others.flat()].some(hasUnseen) && (
        <Notice tone="warn">
          This call holds characters that cannot be seen. Each is shown by its name, in red.
        </Notice>
      )}
      {command !== null && <Command text={command} />}
      <Facts
        facts={{
          [targets.length > 1 ? counted(targets.length, 'target') : 'Target']: targets.length > 0 && (
            <Targets targets={targets} />
          ),
          Arguments:
            others.length > 0 &&
            others.map(([name, value]) => (
              <div key={name}>
                <Exact text={`${name}: ${value}`} />
              </div>
            )),
          Class: (
            <>
              <State state={approval.class} /> {approval.reason}
            </>
          ),
          'Asked by': (
            <>
              {approval.requester}, in <Link to={`/runs/${approval.runId}`}>run {approval.runId}</Link>,{' '}
              <Time at={approval.createdAt} />
              {approval.proposal && '. It is a proposal: approving it starts a follow-up task.'}
            </>
          ),
          'The model says': approval.rationale && <Markdown text={approval.rationale} />,
          Decided: decidedAt && (
            <>
              <Time at={decidedAt} /> {approval.decider && `by ${approval.decider}`}
            </>
          ),
          Reason: approval.decisionReason,
        }}
      />
      {children}
      {pending &&
        (can('approve') ? (
          <Decision approval={approval} />
        ) : (
          <p className="muted">It waits for somebody with the right to approve.</p>
        ))}
    </Card>
  );
}
