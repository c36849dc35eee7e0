import { ChartColumn } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { Card, Page } from '../../components/Page';
import { Empty, Loaded } from '../../components/states';
import { counted, formatCount } from '../../lib/format';
import { useParam } from '../../lib/url';
import { AgentFilter, AgentTabs } from './agents';
import { Bars, Days, Legend } from './charts';
import { DAY_MS, dayOf, usePeriod } from './period';

type Report = ReplyOf<'get-usage'>;

const PERIODS = {
  any: 'Last 30 days',
  options: ['7', '90', '365'].map((value) => ({ value, label: `Last ${value} days` })),
  start: (days: number): string => dayOf(Date.now() - (days - 1) * DAY_MS),
};

function Charts({ report: { from, to, total, byDay, byAgent, byModel } }: { report: Report }): ReactNode {
  if (total.requests === 0) {
    return (
      <Card flush>
        <Empty icon={ChartColumn} title={`No tokens were used from ${from} to ${to}`} />
      </Card>
    );
  }
  const agents = byAgent.map((row) => ({
    ...row,
    key: String(row.agentId),
    label: row.agentId ? <Link to={`/agents/history?agentId=${row.agentId}`}>{row.agent}</Link> : 'No agent',
  }));
  const models = byModel.map((row) => {
    const label = `${row.provider} / ${row.model}`;
    return { ...row, key: label, label };
  });
  return (
    <>
      <Card title="By day (UTC)" actions={<Legend />}>
        <p>
          <strong>{counted(total.tokens, 'token')}</strong> in {counted(total.requests, 'request')}:{' '}
          {formatCount(total.inputTokens)} in ({formatCount(total.cachedTokens)} cached) and{' '}
          {formatCount(total.outputTokens)} out.
        </p>
        <Days from={from} to={to} days={byDay} />
      </Card>
      <div className="columns">
        <Card title="By agent">
          <Bars rows={agents} />
        </Card>
        <Card title="By model">
          <Bars rows={models} />
        </Card>
      </div>
    </>
  );
}

export default function UsagePage(): ReactNode {
  const [agentId, setAgentId] = useParam('agentId');
  const { from, to, fields } = usePeriod(PERIODS);
  const usage = useApi('get-usage', { agentId, from, to }, { live: ['runs'] });
  return (
    <Page title="Usage">
      <AgentTabs />
      <div className="row">
        <AgentFilter value={agentId} onChange={setAgentId} />
        {fields}
      </div>
      <Loaded query={usage}>{(report) => <Charts report={report} />}</Loaded>
    </Page>
  );
}
