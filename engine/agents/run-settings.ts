import { z } from 'zod';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { defaultLimits, type RunLimits } from '../loop/limits';
import type { ModelChoice, Slot } from '../providers/types';
import type { Agent } from './agents';

const model = defineSetting({
  name: 'Agents.Model',
  description:
    "The model of an agent that names neither provider nor model. If empty, the provider's model is used",
  schema: z.string().trim().max(255),
  default: '',
});

const temperature = defineSetting({
  name: 'Agents.Temperature',
  description: "The temperature of an agent that sets none. If negative, the provider's setting is used",
  schema: z.number().min(-1).max(2),
  default: 0.7,
});

const maxOutputTokens = defineSetting({
  name: 'Agents.MaxOutputTokens',
  description:
    'Tokens in one response, thinking included, for an agent that sets no limit. 0 uses the limit of the provider',
  schema: z.int().min(0).max(1_000_000),
  default: 0,
});

const maxIterations = defineSetting({
  name: 'Agents.MaxIterations',
  description: 'Model calls in one run, for an agent that sets no limit',
  schema: z.int().min(1).max(10_000),
  default: 15,
});

export const agentDefaults = z.object({
  model: z.string().nullable(),
  temperature: z.number().nullable(),
  maxOutputTokens: z.int().nullable(),
  maxIterations: z.int(),
  maxRunTokens: z.int(),
  maxRunSeconds: z.int(),
});

export async function readAgentDefaults(db: Db): Promise<z.output<typeof agentDefaults>> {
  const { tokens, seconds } = await defaultLimits(db);
  const degrees = await readSetting(db, temperature);
  return {
    model: (await readSetting(db, model)) || null,
    temperature: degrees < 0 ? null : degrees,
    maxOutputTokens: (await readSetting(db, maxOutputTokens)) || null,
    maxIterations: await readSetting(db, maxIterations),
    maxRunTokens: tokens,
    maxRunSeconds: seconds,
  };
}

export interface AgentRunSettings {
  agentId: number;
  instructions: string;
  model: ModelChoice;
  limits: Partial<RunLimits>;
}

/** The run settings that come from an agent. The agent cannot exceed the global limits on tokens and time. */
export async function agentRunSettings(db: Db, agent: Agent, slot: Slot): Promise<AgentRunSettings> {
  const defaults = await readAgentDefaults(db);
  const speciality = agent.protocol ? `, a specialist in ${agent.protocol}` : '';
  return {
    agentId: agent.id,
    instructions: `In this run you are the agent "${agent.name}"${speciality}.\n\n${agent.prompt}`,
    model: {
      slot,
      provider: agent.provider ?? undefined,
      model: agent.model ?? (agent.provider ? null : defaults.model) ?? undefined,
      temperature: agent.temperature ?? defaults.temperature ?? undefined,
      maxOutputTokens: agent.maxOutputTokens ?? defaults.maxOutputTokens ?? undefined,
    },
    limits: {
      iterations: agent.maxIterations ?? defaults.maxIterations,
      tokens: Math.min(agent.maxRunTokens ?? Infinity, defaults.maxRunTokens),
      seconds: Math.min(agent.maxRunSeconds ?? Infinity, defaults.maxRunSeconds),
      ...(agent.maxCallSeconds && { callSeconds: agent.maxCallSeconds }),
    },
  };
}
