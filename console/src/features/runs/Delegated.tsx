import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import type { Run, RunDetail } from '../../api/types';
import { Card } from '../../components/Page';
import { formatCount } from '../../lib/format';
import { RunState } from './RunState';
import './delegated.css';

function Branch({ parentId, runs }: { parentId: number; runs: Run[] }): ReactNode {
  const children = runs.filter((run) => run.parentId === parentId).toReversed();
  if (children.length === 0) return null;
  return (
    <ul className="delegated">
      {children.map((run) => (
        <li key={run.id}>
          <div className="row">
            <Link to={`/runs/${run.id}`}>Run {run.id}</Link>
            <RunState {...run} />
            <small>{formatCount(run.inputTokens + run.outputTokens)} tokens</small>
          </div>
          {run.explanation && <p className="muted">{run.explanation}</p>}
          <Branch parentId={run.id} runs={runs} />
        </li>
      ))}
    </ul>
  );
}

/** The runs that this run delegated to, and their own delegated runs. */
export function Delegated({ run }: { run: RunDetail }): ReactNode {
  const enabled = run.steps.some(({ calls }) => calls.some(({ childRunId }) => childRunId));
  const { data } = useApi('list-runs', { rootId: run.rootId, limit: 1000 }, { enabled });
  if (!enabled || !data) return null;
  return (
    <Card title="Delegated work">
      <Branch parentId={run.id} runs={data.items} />
    </Card>
  );
}
