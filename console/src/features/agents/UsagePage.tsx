import { ChartColumn } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { Card, Page } from '../../components/Page';
import { Empty, Loaded } from '../../components/states';
import { Table } from '../../components/Table';
import { counted, formatCount, formatMoney } from '../../lib/format';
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

function ByIncident({ from, to, currency }: Report): ReactNode {
  const { data } = useApi('get-usage-by-incident', { from, to }, { live: ['incidents'] });
  if (!data?.items.length) return null;
  return (
    <Card title="By incident" flush>
      <Table
        items={data.items}
        columns={[
          {
            title: 'Incident',
            kind: 'main',
            cell: ({ id, title }) => <Link to={`/incidents/${id}`}>{title}</Link>,
          },
          { title: 'Tokens', cell: ({ tokens }) => formatCount(tokens) },
          { title: 'Cost', cell: ({ cost }) => formatMoney(cost, currency) },
        ]}
      />
    </Card>
  );
}

function Charts({ report }: { report: Report }): ReactNode {
  const { from, to, currency, total, byDay, byAgent, byOperator, byUser, byModel } = report;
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
          {formatCount(total.outputTokens)} out. They cost{' '}
          <strong>{formatMoney(total.cost, currency)}</strong>.
          {total.unpricedRequests > 0 &&
            ` This leaves out ${counted(total.unpricedRequests, 'request')} to models that had no price in the setting AI.Prices.`}
        </p>
        <Days from={from} to={to} days={byDay} currency={currency} />
      </Card>
      <div className="columns">
        <Card title="By agent">
          <Bars rows={agents} currency={currency} />
        </Card>
        <Card title="By model">
          <Bars rows={models} currency={currency} />
        </Card>
      </div>
      <div className="columns">
        {byOperator.length > 0 && (
          <Card title="By operator">
            <Bars
              rows={byOperator.map((row) => ({ ...row, key: String(row.operatorId), label: row.operator }))}
              currency={currency}
            />
          </Card>
        )}
        <Card title="By user">
          <Bars
            rows={byUser.map((row) => ({ ...row, key: row.user, label: row.user }))}
            currency={currency}
          />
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
      <Loaded query={usage}>
        {(report) => (
          <>
            <Charts report={report} />
            {!agentId && <ByIncident {...report} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
