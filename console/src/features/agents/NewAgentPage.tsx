import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { Page } from '../../components/Page';
import { AgentForm } from './AgentForm';
import { AGENTS, type AgentFields } from './agents';

const BLANK: AgentFields = {
  name: '',
  description: '',
  type: 'custom',
  protocol: null,
  prompt: '',
  shared: false,
  enabled: true,
  provider: null,
  model: null,
  temperature: null,
  maxOutputTokens: null,
  maxIterations: null,
  maxRunTokens: null,
  maxCallSeconds: null,
  maxRunSeconds: null,
  autoTriage: false,
  triageSeverity: 'major',
  triageScopeId: null,
  triageSource: null,
  triageText: null,
  triageHoldSeconds: 30,
  triageRunsPerHour: 6,
};

export default function NewAgentPage(): ReactNode {
  return (
    <Page title="New agent" parent={AGENTS} narrow>
      <AgentForm
        initial={BLANK}
        submit="Create"
        cancelTo={AGENTS.to}
        save={(values) => api.call('create-agent', values)}
      />
    </Page>
  );
}
