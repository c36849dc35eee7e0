import { Columns2, ExternalLink, Square } from 'lucide-react';
import { type ReactNode, Suspense } from 'react';
import { Link } from 'react-router';
import { api, pathOf } from '../../api/http';
import { useApi } from '../../api/queries';
import { useRun } from '../../api/run';
import { useCan } from '../../api/session';
import type { RunDetail } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { AskAbout } from '../../components/assistant';
import { State } from '../../components/Badge';
import { LinkButton } from '../../components/Button';
import { Card, Page } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { Time } from '../../components/Time';
import { Transcript } from '../../components/Transcript';
import { formatBetween, formatCount, inWords } from '../../lib/format';
import { useId } from '../../lib/url';
import { features } from '../../shell/features';
import { Delegated } from './Delegated';
import { Finding } from './Finding';
import { NeedsYou } from './NeedsYou';
import { Replay } from './Replay';
import { RunState } from './RunState';
import { WaitNotice } from './WaitNotice';

function Actions({ run }: { run: RunDetail }): ReactNode {
  const mayCancel = useApi('get-run', { id: run.id }, { live: [] }).data?.mayCancel;
  const can = useCan();
  const { id, kind, endedAt, replayOf } = run;
  const cancel = {
    title: `Cancel run ${id}?`,
    text: 'Its model call or command is stopped. A task that repeats goes on at its next time.',
    verb: 'Cancel the run',
  };
  return (
    <>
      <AskAbout subject={{ type: 'run', id, label: `Run ${id}` }} />
      {!endedAt && mayCancel && (
        <ActionButton icon={Square} confirm={cancel} action={() => api.call('cancel-run', { id })}>
          Cancel
        </ActionButton>
      )}
      {replayOf && (
        <LinkButton icon={Columns2} to={`/runs/${id}/compare`}>
          Compare
        </LinkButton>
      )}
      {endedAt && !run.parentId && (kind === 'task' || kind === 'operator') && can('use-assistant') && (
        <Replay run={run} />
      )}
      {can('administer') && (
        <a
          className="button"
          href={pathOf('open-workflow', { workflowId: run.workflowId })}
          target="_blank"
          rel="noreferrer"
        >
          <ExternalLink /> Temporal
        </a>
      )}
    </>
  );
}

function Summary({ run }: { run: RunDetail }): ReactNode {
  const { createdAt, endedAt, replayOf, parentId } = run;
  return (
    <>
      <RunState {...run} />
      {run.dryRun && <State state="simulated">Dry run</State>}
      <span>
        Iteration {run.iteration}, as {run.user} · started <Time at={createdAt} />
        {endedAt && ` · took ${formatBetween(createdAt, endedAt)}`}
        {parentId && (
          <>
            {' '}
            · delegated by <Link to={`/runs/${parentId}`}>run {parentId}</Link>
          </>
        )}
        {replayOf && (
          <>
            {' '}
            · replays <Link to={`/runs/${replayOf}`}>run {replayOf}</Link>
          </>
        )}
      </span>
    </>
  );
}

/**
 * The steps are more recent than the run's totals while it works, but only the totals count interrupted
 * replies.
 */
function tokensOf(run: RunDetail): string {
  const sum = (kind: 'inputTokens' | 'outputTokens'): string =>
    formatCount(
      Math.max(
        run[kind],
        run.steps.reduce((total, { usage }) => total + (usage?.[kind] ?? 0), 0),
      ),
    );
  return `${sum('inputTokens')} tokens in, ${sum('outputTokens')} out`;
}

function OpenRun({ run, draft }: { run: RunDetail; draft: string }): ReactNode {
  const { kind, subjectId, failure } = run;
  const parent =
    kind === 'chat' || kind === 'mcp'
      ? { to: '/runs', label: 'Runs' }
      : { to: `/${kind}s/${subjectId}`, label: `${inWords(kind)} ${subjectId}` };
  return (
    <Page
      title={`Run ${run.id}`}
      parent={parent}
      summary={<Summary run={run} />}
      actions={<Actions run={run} />}
    >
      <WaitNotice {...run} />
      {run.suspect && <Notice tone="warn">{run.suspect}</Notice>}
      <NeedsYou run={run} />
      <Finding
        title="Result"
        actions={failure && <State state="failed">{inWords(failure)}</State>}
        {...run}
      />
      <Delegated run={run} />
      <Suspense>
        {features.map(({ name, RunSection }) => RunSection && <RunSection key={name} run={run} />)}
      </Suspense>
      <Card title="Transcript" actions={<small>{tokensOf(run)}</small>}>
        <Transcript steps={run.steps} draft={draft} />
      </Card>
    </Page>
  );
}

export default function RunPage(): ReactNode {
  const { query, run, draft } = useRun(useId());
  return <Loaded query={query}>{(stored) => <OpenRun run={run ?? stored} draft={draft} />}</Loaded>;
}
