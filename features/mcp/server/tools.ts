import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { hasRight } from '../../../core/access/actor';
import { Refusal, requireFound } from '../../../core/common/errors';
import { id } from '../../../core/common/schemas';
import { shorten } from '../../../core/common/text';
import { readSetting } from '../../../core/store/settings';
import { parseInput } from '../../../engine/gate/checks';
import { normalizeInput } from '../../../engine/gate/normalize-input';
import type { AssistantFunction, Skill } from '../../../engine/gate/operation';
import { disabled } from '../../../engine/gate/permissions';
import { repairArguments } from '../../../engine/gate/repair-arguments';
import { toolOf } from '../../../engine/loop/tools';
import {
  awaitDirectCall,
  type DirectCall,
  type DirectCaller,
  getDirectCall,
  startDirectCall,
} from '../../../engine/runs/direct-calls';
import { readCallOutput, readOutput } from '../../../engine/runs/functions/read-output';
import { guideOf } from '../../../engine/runs/functions/skills';
import { callableFunctions } from '../../scripts';

/** Clients commonly give up on a request after a minute. */
const MAX_WAIT_SECONDS = 50;

/** These functions start runs that would outlive the token, or influence runs that have more rights than the token. */
const REACH_OTHER_RUNS = ['run-script', 'create-schedule', 'modify-schedule', 'save-memory'];

/** One tool of the MCP server. */
export interface McpTool {
  describe(): Tool;
  name: string;
  /** It can be called, but another tool that is listed does the same. */
  unlisted?: boolean;
  call(input: Record<string, unknown>): Promise<CallToolResult>;
}

/** The functions that the caller may use: those of the chosen skills, or else of all. */
export async function mcpToolsFor(caller: DirectCaller, chosen?: string[]): Promise<McpTool[]> {
  const { db, registry, actor } = caller;
  const withheld = [...(await readSetting(db, disabled)), ...REACH_OTHER_RUNS];
  const usable = callableFunctions(registry, 'mcp', withheld).filter(
    ({ right }) => right === 'signed-in' || (right !== 'administer' && hasRight(actor, right)),
  );
  const available = registry.skills.filter(({ functions }) => functions.some((one) => usable.includes(one)));
  const unknown = chosen?.find((name) => !available.some((skill) => skill.name === name));
  if (unknown !== undefined) {
    const names = available.map(({ name }) => name).join(', ');
    throw new Refusal('invalid', `skills: "${shorten(unknown, 64)}" is not one of ${names}`);
  }

  const skills = available.filter(({ name }) => chosen?.includes(name) ?? true);
  const wanted = registry.offered(
    'mcp',
    skills.map(({ name }) => name),
    withheld,
  );
  const functions = wanted.filter((definition) => usable.includes(definition));
  return [
    ...functions.map((definition) => ({
      ...functionTool(caller, definition),
      unlisted: functions.some(({ name }) => name === definition.replacedBy),
    })),
    resultTool(caller),
    outputTool(caller),
    guideTool(skills),
  ];
}

function describe(definition: Parameters<typeof toolOf>[0], readOnlyHint: boolean): Tool {
  const { name, description, parameters } = toolOf(definition);
  return { name, description, inputSchema: { ...parameters, type: 'object' }, annotations: { readOnlyHint } };
}

function functionTool(caller: DirectCaller, definition: AssistantFunction): McpTool {
  const { name, effect } = definition;
  return {
    name,
    describe: () => describe(definition, effect === 'read'),
    async call(input) {
      const callId = await startDirectCall(caller, {
        name,
        arguments: repairArguments(definition.input, input),
      });
      const isReady = ({ status, approval }: DirectCall): boolean => status !== 'open' || approval !== null;
      return resultOf(await awaitDirectCall(caller, callId, MAX_WAIT_SECONDS * 1000, isReady));
    },
  };
}

function resultOf({ id: call, status, result, approval }: DirectCall): CallToolResult {
  if (status !== 'open') return textResult(result ?? '', status !== 'done');
  const next = `Do not send it again. Follow it with get-call-result and call ${call}.`;
  const standing = approval
    ? { status: 'pending-approval', call, approval, next: `A person must approve it in Nocturne. ${next}` }
    : { status: 'running', call, next };
  return { ...textResult(JSON.stringify(standing)), structuredContent: standing };
}

export function textResult(text: string, isError = false): CallToolResult {
  return { content: [{ type: 'text', text }], isError };
}

/** A tool that belongs to the MCP server itself, and so does not pass through the gate. */
function builtInTool<Input extends z.ZodType>(
  definition: { name: string; description: string; input: Input },
  handle: (input: z.output<Input>) => Promise<CallToolResult>,
): McpTool {
  return {
    name: definition.name,
    describe: () => describe(definition, true),
    call: (input) => handle(parseInput(definition.input, normalizeInput(definition.input, input))),
  };
}

const getCallResult = {
  name: 'get-call-result',
  description:
    'Wait for the result of a call that was pending approval or still running. Ask again if it still is.',
  input: z.object({ call: id, waitSeconds: z.int().min(0).max(MAX_WAIT_SECONDS).default(30) }),
};

function resultTool(caller: DirectCaller): McpTool {
  return builtInTool(getCallResult, async ({ call, waitSeconds }) =>
    resultOf(await awaitDirectCall(caller, call, waitSeconds * 1000, ({ status }) => status !== 'open')),
  );
}

function outputTool(caller: DirectCaller): McpTool {
  return builtInTool(readOutput, async (input) =>
    textResult(await readCallOutput(caller.db, (await getDirectCall(caller, input.call)).runId, input)),
  );
}

function guideTool(skills: Skill[]): McpTool {
  const list = skills.map(({ name, description }) => `- ${name}: ${description}`);
  const definition = {
    name: 'read-guide',
    description: ['Read how a group of these tools is best used:', ...list].join('\n'),
    input: z.object({ name: z.string().max(64) }),
  };
  return builtInTool(definition, async ({ name }) => {
    const skill = skills.find((candidate) => candidate.name === name);
    return textResult(await guideOf(requireFound(skill, `The guide ${name}`)));
  });
}
