import { MessageCircleQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Approval, Question } from '../../api/types';
import { ApprovalState } from '../../components/ApprovalOutcome';
import { Badge, State } from '../../components/Badge';
import { Exact } from '../../components/Code';
import { Row } from '../../components/Table';
import { Time, TimeLeft } from '../../components/Time';
import { counted } from '../../lib/format';
import { countOf, type Hold, type LedgerEntry, type Waiting } from './waiting';

/**
 * The row has no Approve button, because a live list can move under the pointer and shows too little to
 * decide on.
 */
export function ApprovalRow({ approval }: { approval: Approval }): ReactNode {
  const { id, state, command, targets, requester, decider, groupIds } = approval;
  const pending = state === 'pending';
  const where =
    targets.length > 3 ? counted(targets.length, 'target') : targets.map(({ name }) => name).join(', ');
  const step = groupIds.length > 0 && `step ${groupIds.indexOf(id) + 1} of ${groupIds.length}`;
  const detail = [step, where && `on ${where}`, `asked by ${requester}`, decider && `${state} by ${decider}`];
  return (
    <Row
      lead={pending ? <State state={state}>Approval</State> : <ApprovalState approval={approval} />}
      detail={detail.filter(Boolean).join(' · ')}
      end={pending ? <TimeLeft until={approval.expiresAt} /> : <Time at={approval.createdAt} />}
    >
      <Link className="item-link clamp" to={`/approvals/${id}`}>
        <Exact text={(command ?? approval.function).slice(0, 400)} />
      </Link>
    </Row>
  );
}

export function QuestionRow({ question }: { question: Question }): ReactNode {
  const pending = question.state === 'pending';
  return (
    <Row
      lead={
        pending ? (
          <Badge tone="warn" icon={MessageCircleQuestion}>
            Question
          </Badge>
        ) : (
          <State state={question.state} />
        )
      }
      detail={
        question.answer === null ? (
          `from run ${question.runId}`
        ) : (
          <span className="clamp">{question.answer}</span>
        )
      }
      end={pending ? <TimeLeft until={question.expiresAt} /> : <Time at={question.createdAt} />}
    >
      <Link className="item-link clamp" to={`/runs/${question.runId}`}>
        {question.text}
      </Link>
    </Row>
  );
}

function UnknownRow({ entry }: { entry: LedgerEntry }): ReactNode {
  return (
    <Row
      lead={<State state="unknown" />}
      detail={`Did it take effect on ${entry.nodeName}?`}
      end={<Time at={entry.sentAt} />}
    >
      <Link className="item-link clamp" to={`/runs/${entry.runId}`}>
        <Exact text={entry.command ?? 'A change'} />
      </Link>
    </Row>
  );
}

function HoldRow({ hold }: { hold: Hold }): ReactNode {
  return (
    <Row
      lead={<State state="waiting">Held</State>}
      detail={hold.reason ?? 'It came back with a backup. Release it or cancel it.'}
      end={hold.since && <Time at={hold.since} />}
    >
      <Link className="item-link clamp" to="/holds">
        {hold.description}
      </Link>
    </Row>
  );
}

/** The oldest of each kind first. */
export function WaitingList({
  waiting,
  most,
  empty,
}: {
  waiting: Waiting;
  most?: number;
  empty: ReactNode;
}): ReactNode {
  if (countOf(waiting) === 0) return empty;
  const rows = [
    ...waiting.unknown.toReversed().map((entry) => <UnknownRow key={`unknown ${entry.id}`} entry={entry} />),
    ...waiting.approvals
      .toReversed()
      .map((approval) => <ApprovalRow key={`approval ${approval.id}`} approval={approval} />),
    ...waiting.questions
      .toReversed()
      .map((question) => <QuestionRow key={`question ${question.id}`} question={question} />),
    ...waiting.holds.map((hold) => <HoldRow key={`hold ${hold.id}`} hold={hold} />),
  ];
  return (
    <ul className="rows">
      {rows.slice(0, most)}
      {most && rows.length > most && (
        <li>
          <Link to="/inbox">and {rows.length - most} more</Link>
        </li>
      )}
    </ul>
  );
}
