import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { Page } from '../../components/Page';
import { Loaded } from '../../components/states';
import { edited } from '../../lib/form-values';
import { useId } from '../../lib/url';
import { AgentForm } from './AgentForm';
import type { Agent, AgentFields } from './agents';

function Edit({ agent }: { agent: Agent }): ReactNode {
  const [initial] = useState<AgentFields>(agent);
  const to = `/agents/${agent.id}`;
  // A form left open must not put back a field that somebody else has changed since.
  const save = (values: AgentFields): Promise<Agent> =>
    api.call('edit-agent', { ...edited(initial, values), id: agent.id });
  return (
    <Page title="Edit agent" parent={{ to, label: agent.name }} narrow>
      <AgentForm initial={initial} submit="Save" cancelTo={to} save={save} />
    </Page>
  );
}

export default function EditAgentPage(): ReactNode {
  const query = useApi('get-agent', { id: useId() });
  return <Loaded query={query}>{(agent) => <Edit agent={agent} />}</Loaded>;
}
