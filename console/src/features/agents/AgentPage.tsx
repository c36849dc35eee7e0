import { CalendarClock, Pause, Pencil, Power, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { LinkButton } from '../../components/Button';
import { Card, Facts, Page } from '../../components/Page';
import { Empty, Loaded, Notice } from '../../components/states';
import { Time } from '../../components/Time';
import { formatSeconds } from '../../lib/format';
import { useId } from '../../lib/url';
import { AttachmentsCard } from '../knowledge/Attachments';
import { ScheduleList } from '../schedules/SchedulesPage';
import { AGENTS, type Agent, LIMITS, modelOf, typeOf, useDefaults } from './agents';
import { Executions } from './Executions';
import { RunAgent } from './RunAgent';

interface Props {
  agent: Agent;
}

function OwnersActions({ agent: { id, name, enabled } }: Props): ReactNode {
  const navigate = useNavigate();
  const confirm = {
    title: `Delete ${name}?`,
    text: 'Its runs stay in the history. A task that names it is paused when it is next due.',
    verb: 'Delete',
  };
  return (
    <>
      <ActionButton
        icon={enabled ? Pause : Power}
        action={() => api.call('edit-agent', { id, enabled: !enabled })}
      >
        {enabled ? 'Disable' : 'Enable'}
      </ActionButton>
      <LinkButton icon={Pencil} to={`/agents/${id}/edit`}>
        Edit
      </LinkButton>
      <ActionButton
        variant="danger"
        icon={Trash2}
        aria-label="Delete the agent"
        confirm={confirm}
        action={() => api.call('delete-agent', { id }).then(() => navigate(AGENTS.to))}
      />
    </>
  );
}

function Scope({ id }: { id: number }): ReactNode {
  const { data } = useApi('get-object', { object: id }, { live: [] });
  return <Link to={`/objects/${id}`}>{data?.name ?? `Object ${id}`}</Link>;
}

function Triage({ agent }: Props): ReactNode {
  const { triageScopeId, triageCappedUntil } = agent;
  return (
    <Card title="Alarms that it investigates">
      {triageCappedUntil && Date.parse(triageCappedUntil) > Date.now() && (
        <Notice tone="warn">
          It has reached its hourly limit. The next investigation can start <Time at={triageCappedUntil} />.
        </Notice>
      )}
      <Facts
        facts={{
          'Least severity': <State state={agent.triageSeverity} />,
          Within: triageScopeId ? <Scope id={triageScopeId} /> : 'Everything that its owner sees',
          Source: agent.triageSource,
          'Message holds': agent.triageText,
          'Waits for more': formatSeconds(agent.triageHoldSeconds),
          'Maximum per hour': agent.triageRunsPerHour,
          'Alarms waiting': agent.alarmsWaiting,
        }}
      />
    </Card>
  );
}

function OpenAgent({ agent }: Props): ReactNode {
  const defaultOf = useDefaults();
  const limits = LIMITS.map(({ name, label }) => [label, agent[name] ?? defaultOf(name)]);
  const summary = (
    <>
      <State state={agent.enabled ? 'enabled' : 'disabled'} />
      <span>
        {typeOf(agent)} · {agent.shared ? 'shared by' : 'private to'} {agent.owner}
      </span>
    </>
  );
  const actions = (
    <>
      <RunAgent agent={agent} />
      <RunAgent agent={agent} scheduled />
      {agent.editable && <OwnersActions agent={agent} />}
    </>
  );
  return (
    <Page title={agent.name} parent={AGENTS} summary={summary} actions={actions}>
      <Card title="Prompt">
        {agent.description && <p className="plain muted">{agent.description}</p>}
        <p className="told">{agent.prompt}</p>
      </Card>
      <div className="columns">
        <Card title="Model and limits">
          <Facts facts={{ Model: modelOf(agent), ...Object.fromEntries(limits) }} />
        </Card>
        {agent.autoTriage && <Triage agent={agent} />}
      </div>
      <Card title="Schedules" flush>
        <ScheduleList
          agentId={agent.id}
          empty={<Empty icon={CalendarClock} title="You have no schedule for it" />}
        />
      </Card>
      <AttachmentsCard kind="agent" id={agent.id} />
      <Card title="Executions" actions={<Link to={`/agents/usage?agentId=${agent.id}`}>Usage</Link>} flush>
        <Executions filter={{ agentId: agent.id }} none="It has not run yet" />
      </Card>
    </Page>
  );
}

export default function AgentPage(): ReactNode {
  const query = useApi('get-agent', { id: useId() }, { live: ['alarms', 'tasks'] });
  return <Loaded query={query}>{(agent) => <OpenAgent agent={agent} />}</Loaded>;
}
