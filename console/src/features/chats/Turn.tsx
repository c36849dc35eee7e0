import { LoaderCircle } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { useRun } from '../../api/run';
import type { RunDetail, Step } from '../../api/types';
import { CallRow } from '../../components/CallRow';
import { CopyButton } from '../../components/CopyButton';
import { EvidenceList } from '../../components/Evidence';
import { Markdown } from '../../components/Markdown';
import { Notice } from '../../components/states';
import { Time } from '../../components/Time';
import { NeedsYou } from '../runs/NeedsYou';
import { WaitNotice } from '../runs/WaitNotice';
import { ApproveAll } from './ApproveAll';

const Message = memo(function Message({ step: { kind, text, calls } }: { step: Step }): ReactNode {
  if (kind === 'prompt') return <p className="chat-prompt plain">{text}</p>;
  if (kind !== 'reply') {
    return (
      <details className="muted small">
        <summary>{kind === 'notice' ? 'A note to the model' : 'Earlier messages were summarised'}</summary>
        <p className="told">{text}</p>
      </details>
    );
  }
  return (
    <>
      {text && <Markdown text={text} />}
      {calls.map((call) => (
        <CallRow key={call.id} call={call} />
      ))}
    </>
  );
});

function Progress({ run }: { run: RunDetail }): ReactNode {
  if (run.retrying || run.waitReason) return <WaitNotice {...run} />;
  if (run.approvalIds.length + run.questionIds.length > 0) return null;
  const calling = run.steps.at(-1)?.calls.some(({ status }) => status === 'open');
  return (
    <p className="row muted small">
      <LoaderCircle className="spin" /> {calling ? 'Running…' : 'Analysing…'}
    </p>
  );
}

function Ending({ run, endedAt }: { run: RunDetail; endedAt: string }): ReactNode {
  const { id, kind, state, explanation, steps } = run;
  const said = steps.filter((step) => step.kind === 'reply' && step.text).map(({ text }) => text);
  // A task's conclusion is an argument of its last call, and so not among the replies.
  const conclusion = kind !== 'chat' && state === 'completed' && explanation !== said.at(-1) && explanation;
  const answer = [...said, conclusion].filter(Boolean).join('\n\n');
  return (
    <>
      {conclusion && <Markdown text={conclusion} />}
      <EvidenceList evidence={run.evidence} />
      {run.uncited && <p className="muted small">This answer cites no evidence.</p>}
      {state !== 'completed' && <Notice tone={state === 'failed' ? 'bad' : 'info'}>{explanation}</Notice>}
      <div className="row muted small">
        <Time at={endedAt} /> · <Link to={`/runs/${id}`}>run {id}</Link>
        {answer && <CopyButton label="Copy the answer" text={() => answer} />}
      </div>
    </>
  );
}

function Exchange({ run, draft }: { run: RunDetail; draft?: string }): ReactNode {
  return (
    <div className="stack tight">
      {run.steps.map((step) => (
        <Message key={step.position} step={step} />
      ))}
      {draft && <Markdown text={draft} />}
      {run.suspect && <Notice tone="warn">{run.suspect}</Notice>}
      <NeedsYou run={run} />
      <ApproveAll run={run} />
      {run.endedAt ? <Ending run={run} endedAt={run.endedAt} /> : <Progress run={run} />}
    </div>
  );
}

function Followed({ turn }: { turn: RunDetail }): ReactNode {
  const { run, draft } = useRun(turn.id);
  return <Exchange run={run ?? turn} draft={draft} />;
}

/** One message from the user, with the calls and replies that followed it. */
export const Turn = memo(function Turn({ turn }: { turn: RunDetail }): ReactNode {
  // Decided once, so that the rows a person has opened stay open when the turn ends.
  const [followed] = useState(!turn.endedAt);
  return followed ? <Followed turn={turn} /> : <Exchange run={turn} />;
});
