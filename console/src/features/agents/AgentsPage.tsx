import { BellRing, Bot, Lock, Plus, Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import { Badge, State } from '../../components/Badge';
import { LinkButton } from '../../components/Button';
import { Card, Page } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { type Agent, AgentTabs, modelOf, typeOf } from './agents';
import { RunAgent } from './RunAgent';

const COLUMNS: Column<Agent>[] = [
  { title: 'State', cell: ({ enabled }) => <State state={enabled ? 'enabled' : 'disabled'} /> },
  {
    title: 'Agent',
    kind: 'main',
    cell: ({ id, name, description, autoTriage, shared, owner }) => (
      <>
        <Link className="item-link" to={`/agents/${id}`}>
          {name}
        </Link>{' '}
        {autoTriage && <Badge icon={BellRing}>Triages alarms</Badge>}{' '}
        <Badge icon={shared ? Users : Lock}>
          {shared ? 'Shared by' : 'Private to'} {owner}
        </Badge>
        <small className="clamp">{description}</small>
      </>
    ),
  },
  {
    title: 'Type and model',
    minor: true,
    cell: (agent) => (
      <>
        <div>{typeOf(agent)}</div>
        <small>{modelOf(agent)}</small>
      </>
    ),
  },
  {
    title: 'Run',
    cell: (agent) => (
      <span className="joined">
        <RunAgent agent={agent} />
      </span>
    ),
  },
];

export default function AgentsPage(): ReactNode {
  const agents = useList('list-saved-agents');
  const create = (
    <LinkButton variant="primary" icon={Plus} to="/agents/new">
      New agent
    </LinkButton>
  );
  const empty = (
    <Empty icon={Bot} title="No agents yet">
      An agent is a saved prompt, model and set of limits. Run it by hand, on a schedule or when an alarm is
      raised. <Link to="/agents/new">Create one</Link>.
    </Empty>
  );
  return (
    <Page title="Agents" actions={create}>
      <AgentTabs />
      <Card flush>
        <Paged list={agents} empty={empty}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </Page>
  );
}
