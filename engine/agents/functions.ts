import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { type CallContext, defineFunction } from '../gate/operation';
import { delegate } from '../loop/delegation';
import { loadRun } from '../loop/runs';
import { type Agent, loadAgent, usableAgent } from './agents';
import { agentRunSettings } from './run-settings';
import { listAgents } from './views';

const agentList = defineFunction({
  name: 'list-agents',
  listedWith: 'tasks',
  description: 'List the saved specialist agents.',
  input: z.object({ after: id.optional() }),
  right: 'use-assistant',
  effect: 'read',
  notEvidence: true,
  offeredTo: ['task', 'chat'],
  async handler({ db, actor }, { after }) {
    const { items, next } = await listAgents(db, actor, { enabled: true, limit: 50, after });
    const agents = items.map(({ id, name, type, protocol, description }) => ({
      id,
      name,
      speciality: protocol ?? type,
      description: shorten(description, 200),
    }));
    return { agents, next };
  },
});

async function delegateFor({ db, actor, call }: CallContext, agentId: number): Promise<Agent> {
  const { id: callId, runId } = requireFound(call, 'The run');
  // The handler runs again to fetch the child's answer, which is valid even if the agent was deleted since.
  if (await db.first`select from runs where parent_call_id = ${callId}`) return loadAgent(db, agentId);

  const agent = await usableAgent(db, actor, agentId);
  if (agent.ownerId !== actor.id && (await loadRun(db, runId)).permission === 'go-nuts') {
    throw new Refusal(
      'forbidden',
      "Another user wrote that agent's prompt, so it may not work in Go Nuts, where changes go unasked.",
    );
  }
  return agent;
}

const delegateToAgent = defineFunction({
  name: 'delegate-to-agent',
  listedWith: 'tasks',
  description: 'Hand a self-contained job to an agent from list-agents, and get its answer.',
  input: z.object({ agentId: id, task: z.string().min(1).max(20_000) }),
  right: 'use-assistant',
  effect: 'note',
  offeredTo: ['task', 'chat'],
  async handler(context, { agentId, task }) {
    const agent = await delegateFor(context, agentId);
    return delegate(context, { task, ...(await agentRunSettings(context.db, agent, 'background')) });
  },
});

export const functions = [agentList, delegateToAgent];
