import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import type { Run } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { ApprovalCard } from '../../components/ApprovalCard';
import { State } from '../../components/Badge';
import { Command } from '../../components/Code';
import { Card } from '../../components/Page';
import { QuestionCard } from '../../components/QuestionCard';
import { Time } from '../../components/Time';
import { ApprovalRow } from '../approvals/WaitingList';
import { type LedgerEntry, useWaiting } from '../approvals/waiting';

function UnknownOutcome({ entry }: { entry: LedgerEntry }): ReactNode {
  const settle = (outcome: 'done' | 'failed', verb: string): ReactNode => (
    <ActionButton
      confirm={{
        title: `${verb}?`,
        text: `This is recorded in your name, and ends the warning on ${entry.nodeName}.`,
        verb: 'Record it',
      }}
      action={() => api.call('settle-ledger-entry', { id: entry.id, outcome })}
    >
      {verb}
    </ActionButton>
  );
  return (
    <Card title="Did this change take effect?" actions={<State state="unknown">Outcome unknown</State>}>
      <p>
        It was sent to{' '}
        {entry.nodeId ? <Link to={`/objects/${entry.nodeId}`}>{entry.nodeName}</Link> : entry.nodeName}{' '}
        <Time at={entry.sentAt} />, and its result was lost. It will not be sent again. Check the node, then
        record what you found.
      </p>
      {entry.command && <Command text={entry.command} />}
      <div className="row">
        {settle('done', 'It took effect')} {settle('failed', 'It did not take effect')}
      </div>
    </Card>
  );
}

/**
 * What a run needs from a person. Only one approval is open at a time, so that a second click cannot hit
 * the next one.
 */
export function NeedsYou({ run }: { run: Run }): ReactNode {
  const { data } = useWaiting();
  if (!data) return null;
  // The run's own lists include the runs that it delegated to. Its proposals stay pending after it has ended.
  const isOurs = (ids: number[]) => (item: { id: number; runId: number }) =>
    item.runId === run.id || ids.includes(item.id);
  const [approval, ...later] = data.approvals.filter(isOurs(run.approvalIds)).toReversed();
  const questions = data.questions.filter(isOurs(run.questionIds));
  const unknown = data.unknown.filter(({ runId }) => runId === run.id);
  return (
    <>
      {unknown.map((entry) => (
        <UnknownOutcome key={entry.id} entry={entry} />
      ))}
      {approval && <ApprovalCard key={approval.id} approval={approval} />}
      {later.length > 0 && (
        <Card title="Also waiting for approval" flush>
          <ul className="rows">
            {later.map((other) => (
              <ApprovalRow key={other.id} approval={other} />
            ))}
          </ul>
        </Card>
      )}
      {questions.map((question) => (
        <QuestionCard key={question.id} question={question} />
      ))}
    </>
  );
}
