import type { ReactNode } from 'react';
import { Filter } from '../../components/filters';
import { Card, Page } from '../../components/Page';
import { useParam } from '../../lib/url';
import { AgentFilter, AgentTabs } from './agents';
import { type Execution, Executions } from './Executions';
import { DAY_MS, usePeriod } from './period';

const STATES: Execution['state'][] = ['queued', 'running', 'waiting', 'completed', 'failed', 'cancelled'];
const TRIGGERS: Execution['trigger'][] = ['user', 'alert', 'scheduled'];
const PERIODS = {
  any: 'Any',
  options: [
    { value: '1', label: 'Last 24 hours' },
    { value: '7', label: 'Last 7 days' },
    { value: '30', label: 'Last 30 days' },
  ],
  start: (days: number): string => new Date(Date.now() - days * DAY_MS).toISOString(),
};

export default function HistoryPage(): ReactNode {
  const [agentId, setAgentId] = useParam('agentId');
  const [state, setState] = useParam('state');
  const [trigger, setTrigger] = useParam('trigger');
  const { from, to, fields } = usePeriod(PERIODS);
  const filter = { agentId, state, trigger, from, to };
  return (
    <Page title="Execution history">
      <AgentTabs />
      <div className="row filters">
        <AgentFilter value={agentId} onChange={setAgentId} />
        <Filter label="Status" value={state} onChange={setState} options={STATES} />
        <Filter label="Trigger" value={trigger} onChange={setTrigger} options={TRIGGERS} />
        {fields}
      </div>
      <Card flush>
        <Executions
          filter={filter}
          none={Object.values(filter).some(Boolean) ? 'No run matches' : 'No runs yet'}
        />
      </Card>
    </Page>
  );
}
