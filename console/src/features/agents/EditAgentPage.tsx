import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { Page } from '../../components/Page';
import { Loaded } from '../../components/states';
import { useId } from '../../lib/url';
import { AgentForm } from './AgentForm';
import type { Agent, AgentFields } from './agents';

function Edit({ agent }: { agent: Agent }): ReactNode {
  const [initial] = useState<AgentFields>(agent);
  const to = `/agents/${agent.id}`;
  // A form left open must not put back a field that somebody else has changed since.
  function save(values: AgentFields): Promise<Agent> {
    const changed = Object.entries(values).filter(
      ([name, value]) => value !== initial[name as keyof AgentFields],
    );
    return api.patch(`/v1${to}`, Object.fromEntries(changed));
  }
  return (
    <Page title="Edit agent" parent={{ to, label: agent.name }} narrow>
      <AgentForm initial={initial} submit="Save" cancelTo={to} save={save} />
    </Page>
  );
}

export default function EditAgentPage(): ReactNode {
  const query = useApi<Agent>(`/v1/agents/${useId()}`);
  return <Loaded query={query}>{(agent) => <Edit agent={agent} />}</Loaded>;
}
