import { ChartLine } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import { Filter } from '../../components/filters';
import { Card } from '../../components/Page';
import { SearchFilter } from '../../components/SearchFilter';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { useParam } from '../../lib/url';
import { Chart } from './Chart';
import { FOLLOW_SAMPLES, formatValue, type MetricRow, MetricState, usePeriod } from './metrics';

const CHARTED = 4;
const STATES: MetricRow['state'][] = ['breached', 'anomalous', 'error', 'stale', 'no-data', 'disabled'];

const COLUMNS: Column<MetricRow>[] = [
  { title: 'State', cell: (metric) => <MetricState metric={metric} /> },
  {
    title: 'Metric',
    kind: 'main',
    cell: ({ id, name, problem }) => (
      <>
        <Link className="item-link" to={`/data/${id}`}>
          {name}
        </Link>
        {problem && <div className="muted small">{problem}</div>}
      </>
    ),
  },
  { title: 'Node', cell: ({ nodeId, node }) => <Link to={`/objects/${nodeId}/metrics`}>{node}</Link> },
  { title: 'Value', kind: 'number', cell: ({ value, unit }) => value !== null && formatValue(value, unit) },
  { title: 'When', cell: ({ sampledAt }) => sampledAt && <Time at={sampledAt} /> },
];

/** The metrics at or below an object, under charts of the first few. */
export function MetricList({ objectId, children }: { objectId?: number; children?: ReactNode }): ReactNode {
  const [search, setSearch] = useParam('search');
  const [state, setState] = useParam('state');
  const { period, picker } = usePeriod();
  const metrics = useList('get-metrics', { object: objectId, search, state }, FOLLOW_SAMPLES);
  const charted = metrics.data?.filter(({ sampledAt }) => sampledAt).slice(0, CHARTED) ?? [];
  const empty =
    search || state ? (
      <Empty icon={ChartLine} title="No metric matches" />
    ) : (
      <Empty icon={ChartLine} title="No metrics yet">
        Add one on a node's Metrics tab, or ask the assistant to.
      </Empty>
    );
  return (
    <>
      <div className="row filters">
        <SearchFilter label="Search" placeholder="Metric or node" value={search} onChange={setSearch} />
        <Filter label="State" options={STATES} value={state} onChange={setState} />
        {picker}
        {children}
      </div>
      {charted.length > 0 && (
        <div className="columns">
          {charted.map(({ id }) => (
            <Card key={id}>
              <Chart metricId={id} period={period} />
            </Card>
          ))}
        </div>
      )}
      <Card flush>
        <Paged list={metrics} empty={empty}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </>
  );
}
