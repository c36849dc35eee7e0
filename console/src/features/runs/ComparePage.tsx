import type { ReplyOf } from '../../api/types';
import './compare.css';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import type { Call, Run } from '../../api/types';
import { State } from '../../components/Badge';
import { CallRow } from '../../components/CallRow';
import { UnknownNotice } from '../../components/Evidence';
import { Markdown } from '../../components/Markdown';
import { Card, Page } from '../../components/Page';
import { Loaded } from '../../components/states';
import { counted, formatBetween } from '../../lib/format';
import { useId, useParam } from '../../lib/url';
import { RunState } from './RunState';

type Comparison = ReplyOf<'compare-runs'>;

function Side({ run }: { run: Run }): ReactNode {
  const { id, createdAt, endedAt, explanation } = run;
  const states = (
    <>
      {run.dryRun && <State state="simulated">Dry run</State>} <RunState {...run} />
    </>
  );
  return (
    <Card title={`Run ${id}`} actions={states}>
      <UnknownNotice assessment={run.assessment} remark={run.remark} />
      {explanation && <Markdown text={explanation} />}
      <small>
        {counted(run.inputTokens + run.outputTokens, 'token')}{' '}
        {endedAt && `in ${formatBetween(createdAt, endedAt)}`} · <Link to={`/runs/${id}`}>Transcript</Link>
      </small>
    </Card>
  );
}

function Cell({ call, run }: { call: Call | null; run: Run }): ReactNode {
  return (
    <div>
      <small className="side-name">Run {run.id}</small>
      {call ? <CallRow call={call} /> : <p className="not-called">Not called</p>}
    </div>
  );
}

function SideBySide({ before, after, calls }: Comparison): ReactNode {
  const differing = calls.filter((pair) => !pair.before || !pair.after).length;
  return (
    <>
      <div className="sides">
        <Side run={before} />
        <Side run={after} />
      </div>
      <Card
        title="Calls, in order"
        actions={
          <small>
            {differing > 0
              ? `${counted(differing, 'call')} made by one run alone`
              : 'Both made the same calls'}
          </small>
        }
      >
        <div className="stack tight">
          {calls.map((pair) => (
            <div key={pair.before?.id ?? pair.after?.id} className="sides pair">
              <Cell call={pair.before} run={before} />
              <Cell call={pair.after} run={after} />
            </div>
          ))}
        </div>
      </Card>
    </>
  );
}

export default function ComparePage(): ReactNode {
  const id = useId();
  const [other] = useParam('with');
  const query = useApi('compare-runs', { id, with: other });
  return (
    <Page title="Side by side" parent={{ to: `/runs/${id}`, label: `Run ${id}` }}>
      <Loaded query={query}>{(runs) => <SideBySide {...runs} />}</Loaded>
    </Page>
  );
}
