import { ArrowDown, ArrowUp, Pause, Play, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { Card } from '../../components/Page';
import { Empty, Loaded } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { EditAndDelete, PolicyPage, type Rule, type ServerAction, useRules, useServerActions } from './parts';
import { RuleDialog } from './RuleDialog';

function when({ events, minSeverity, scopeId, scope, tag, text }: Rule): string {
  return [
    events.join(' or ') || 'Any event',
    minSeverity && `at least ${minSeverity}`,
    scopeId && `in ${scope ?? 'a deleted object'}`,
    tag && `tagged ${tag}`,
    text && `saying "${text}"`,
  ]
    .filter(Boolean)
    .join(', ');
}

function outcome({ alarm, incident, actionIds, stop }: Rule, actions: ServerAction[]): string {
  const steps = [
    alarm && `${alarm.action} an alarm`,
    incident && 'open or join an incident',
    incident?.analyze && `${incident.depth} analysis`,
    incident?.autoAssign && 'assign',
    ...actions.filter(({ id }) => actionIds.includes(id)).map(({ name }) => name),
    stop && 'stop',
  ];
  return steps.filter(Boolean).join(', ') || 'nothing';
}

function Buttons({ rule, count }: { rule: Rule; count: number }): ReactNode {
  const { id, name, position, enabled } = rule;
  const move = (by: 1 | -1): ReactNode => (
    <ActionButton
      variant="quiet"
      icon={by < 0 ? ArrowUp : ArrowDown}
      aria-label={`Move ${name} ${by < 0 ? 'up' : 'down'}`}
      disabled={position + by < 1 || position + by > count}
      action={() => api.call('move-epp-rule', { id, position: position + by })}
    />
  );
  return (
    <>
      {move(-1)}
      {move(1)}
      <ActionButton
        variant="quiet"
        icon={enabled ? Pause : Play}
        aria-label={`${enabled ? 'Disable' : 'Enable'} ${name}`}
        action={() => api.call('modify-epp-rule', { id, enabled: !enabled })}
      />
      <EditAndDelete
        name={name}
        remove={() => api.call('delete-epp-rule', { id })}
        dialog={(close) => <RuleDialog rule={rule} onClose={close} />}
      />
    </>
  );
}

function Rules({ rules }: { rules: Rule[] }): ReactNode {
  const { data: actions = [] } = useServerActions();
  if (rules.length === 0) {
    return (
      <Empty icon={Workflow} title="No rules yet">
        A rule turns events into alarms, incidents, notifications, scripts or agent runs.
      </Empty>
    );
  }
  const columns: Column<Rule>[] = [
    { title: 'Order', kind: 'number', minor: true, cell: ({ position }) => position },
    {
      title: 'Rule',
      kind: 'main',
      cell: (rule) => (
        <>
          <Link to={`/event-rules/firings?ruleId=${rule.id}`}>{rule.name}</Link>
          <div className="muted small">
            {when(rule)} → {outcome(rule, actions)}
          </div>
        </>
      ),
    },
    { title: 'State', cell: ({ enabled }) => <State state={enabled ? 'enabled' : 'disabled'} /> },
    { title: 'Actions', cell: (rule) => <Buttons rule={rule} count={rules.length} /> },
  ];
  return <Table items={rules} columns={columns} />;
}

export default function RulesPage(): ReactNode {
  return (
    <PolicyPage add={{ label: 'New rule', dialog: (close) => <RuleDialog onClose={close} /> }}>
      <Card flush>
        <Loaded query={useRules()}>{(rules) => <Rules rules={rules} />}</Loaded>
      </Card>
    </PolicyPage>
  );
}
