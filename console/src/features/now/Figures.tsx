import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import type { Tone } from '../../components/Badge';
import { counted, formatCount } from '../../lib/format';
import { countOf, type Waiting } from '../approvals/waiting';
import { type Overview, total } from './Broken';

interface FigureProps {
  label: string;
  to: string;
  /** Undefined while it loads, because a zero would suggest that all is well. */
  value: number | undefined;
  /** Its colour when it is above zero. */
  tone?: Tone;
  note?: string;
}

function Figure({ label, to, value, tone, note }: FigureProps): ReactNode {
  return (
    <Link className="card figure" to={to} data-tone={value ? tone : undefined}>
      <span className="muted">{label}</span>
      <strong>{value === undefined ? '–' : formatCount(value)}</strong>
      <small>{note}</small>
    </Link>
  );
}

function TokensToday(): ReactNode {
  const { data } = useApi('get-usage-today', {}, { live: ['runs'] });
  const note = data && `${counted(data.requests, 'request')}, UTC day`;
  return <Figure label="Tokens today" to="/runs" value={data?.tokens} note={note} />;
}

function ActiveRuns(): ReactNode {
  const { data } = useApi('count-active-runs');
  const note = data && `${data.waiting} waiting, ${data.queued} queued`;
  return <Figure label="Active runs" to="/runs" value={data && total(data)} note={note} />;
}

function kindsOf({ approvals, questions, unknown, holds }: Waiting): string {
  return [
    counted(approvals.length, 'approval'),
    counted(questions.length, 'question'),
    unknown.length > 0 && counted(unknown.length, 'unknown outcome'),
    holds.length > 0 && `${formatCount(holds.length)} held`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function Figures({ overview, waiting }: { overview?: Overview; waiting?: Waiting }): ReactNode {
  const { critical = 0, major = 0 } = overview?.activeAlarmsBySeverity ?? {};
  return (
    <div className="figures">
      <Figure
        label="Waiting for you"
        to="/inbox"
        tone="warn"
        value={waiting && countOf(waiting)}
        note={waiting && kindsOf(waiting)}
      />
      <Figure
        label="Nodes down"
        to="/objects"
        tone="bad"
        value={overview?.nodesDown.total}
        note={overview && `of ${counted(total(overview.nodesByStatus), 'node')}`}
      />
      <Figure
        label="Active alarms"
        to="/alarms"
        tone={critical > 0 ? 'bad' : 'severe'}
        value={overview && total(overview.activeAlarmsBySeverity)}
        note={overview && `${formatCount(critical)} critical, ${formatCount(major)} major`}
      />
      <ActiveRuns />
      <TokensToday />
    </div>
  );
}
