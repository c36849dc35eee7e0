import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Approval } from '../api/types';
import { counted } from '../lib/format';
import { ApprovalState, OutcomeNotice } from './ApprovalOutcome';
import { State } from './Badge';
import { Command, Exact, hasUnseen, Quoting } from './Code';
import { Decision } from './Decision';
import { Markdown } from './Markdown';
import { Card, Facts } from './Page';
import { PageLink } from './PageLink';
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

/** The approval covers every argument, so each is shown unless it is already in the command or a target. */
function otherArguments({ arguments: given, command, targets }: Approval): [string, string][] {
  const shown = [command, ...(targets.length === 1 ? [targets[0]?.name] : [])];
  return Object.entries(given)
    .filter(([, value]) => typeof value !== 'string' || !shown.includes(value))
    .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]);
}

/** All that an approval covers, and the buttons that decide it unless it is one of a group. `children` stand just above those. */
export function ApprovalCard({
  approval,
  children,
}: {
  approval: Approval;
  children?: ReactNode;
}): ReactNode {
  const { id, command, targets, decidedAt, groupIds, outcome } = approval;
  const pending = approval.state === 'pending';
  const others = otherArguments(approval);
  const status = pending ? (
    <State state="pending">
      <TimeLeft until={approval.expiresAt} />
    </State>
  ) : (
    <ApprovalState approval={approval} />
  );
  const step = groupIds.length > 0 ? `Step ${groupIds.indexOf(id) + 1} of ${groupIds.length}: ` : '';
  return (
    <Card title={`${step}${pending ? 'Asks' : 'Asked'} to run ${approval.function}`} actions={status}>
      {outcome && <OutcomeNotice outcome={outcome} />}
      {pending &&
        approval.warnings.map((warning) => (
          <Notice key={warning} tone="warn">
            {warning}
          </Notice>
        ))}
      {[command ?? '', ...others.flat()].some(hasUnseen) && (
        <Notice tone="warn">
          This call holds characters that cannot be seen, or that look like other letters. Each is shown by
          its name, in red.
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
              <State state={approval.class} /> {approval.reason && <Quoting text={approval.reason} />}
            </>
          ),
          'Asked by': (
            <>
              {approval.requester}, in{' '}
              <PageLink to={`/runs/${approval.runId}`}>run {approval.runId}</PageLink>,{' '}
              <Time at={approval.createdAt} />
              {approval.proposal && '. It is a proposal: approving it starts a follow-up task.'}
            </>
          ),
          'The model says': approval.rationale && <Markdown text={approval.rationale} />,
          Ticket: approval.ticket,
          'First approval': approval.firstApprover && `by ${approval.firstApprover}`,
          Decided: decidedAt && (
            <>
              {approval.state} <Time at={decidedAt} /> {approval.decider && `by ${approval.decider}`}
            </>
          ),
          Reason: approval.decisionReason,
        }}
      />
      {children}
      {pending && groupIds.length === 0 && <Decision approvalId={id} />}
    </Card>
  );
}
