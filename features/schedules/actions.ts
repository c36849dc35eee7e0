import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { readSetting } from '../../core/store/settings';
import { usableAgent } from '../../engine/agents/agents';
import { assess, authoriseCall } from '../../engine/gate/checks';
import type { Context } from '../../engine/gate/operation';
import { disabled } from '../../engine/gate/permissions';
import { scriptPrompt } from '../../engine/tasks/run-settings';
import { type Task, taskInput } from '../../engine/tasks/tasks';
import { callableFunctions, prepareScript, requireNoSecret, scriptArguments, scriptName } from '../scripts';

export const action = z.object({
  prompt: taskInput.shape.prompt.optional().describe('For a model. It must make sense with no other context'),
  agentId: id.optional().describe('From list-agents. With it, the prompt may be left out'),
  script: scriptName.optional().describe('A library script'),
  function: z.string().max(64).optional().describe('One function to call, with no model'),
  input: scriptArguments.optional().describe("The script's input, or the function's arguments"),
});
export type Action = z.output<typeof action>;

/** The fields of a task that say what it does. */
export type Work = Pick<Task, 'prompt' | 'script' | 'agentId'>;

/** The result is shortened here. The full output is stored with the call. */
const ONE_CALL = `const text = callText(input.function, input.input);
return text.length > 20000 ? text.slice(0, 20000) + '…' : text;`;

/** Validates as much as possible now, so that a mistake does not first appear when the schedule runs. */
export async function workFor(context: Context, given: Action): Promise<Work> {
  const { prompt, agentId, script: name, input = {} } = given;
  if ([prompt ?? agentId, name, given.function].filter((part) => part !== undefined).length !== 1)
    throw new Refusal('invalid', 'Give one of prompt, agentId, script and function');
  if (name === undefined && given.function === undefined) return workOfModel(context, given);

  await requireNoSecret(context, 'input', JSON.stringify(input));
  if (given.function !== undefined) {
    await requireCallable(context, given.function, input);
    const title = `Call ${given.function} with ${JSON.stringify(input)}`;
    const script = { name: null, title, source: ONE_CALL, input: { function: given.function, input } };
    return { prompt: title, script, agentId: null };
  }
  const script = await prepareScript(context, { name, input });
  return { prompt: scriptPrompt({ ...script, source: null }), script, agentId: null };
}

async function workOfModel(
  { db, actor, redact }: Context,
  { prompt, agentId, input }: Action,
): Promise<Work> {
  if (input) throw new Refusal('invalid', 'input: It goes with a script or a function');
  const agent = agentId === undefined ? undefined : await usableAgent(db, actor, agentId);
  const text = prompt ?? `Do your work as the agent ${agent?.name}.`;
  return { prompt: await redact(text), script: null, agentId: agentId ?? null };
}

async function requireCallable(
  context: Context,
  name: string,
  input: Record<string, unknown>,
): Promise<void> {
  const callable = callableFunctions(context.registry, 'task', await readSetting(context.db, disabled));
  const definition = requireFound(
    callable.find((candidate) => candidate.name === name),
    `The function ${name}`,
  );
  try {
    const { effect, reason } = await assess(
      context,
      definition,
      authoriseCall(context.actor, definition, input),
    );
    if (effect === 'dangerous') throw new Refusal('forbidden', `Blocked: ${reason}`);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // A call that conflicts with the current state may be valid at the scheduled time.
    if (error.kind !== 'conflict') throw new Refusal(error.kind, `input: ${error.message}`);
  }
}

export function scheduleActionOf({ prompt, script, agentId }: Work): Action {
  if (!script) return { prompt, agentId: agentId ?? undefined };
  return action.parse(script.name === null ? script.input : { script: script.name, input: script.input });
}

export function describeAction({ prompt = '', script, function: name }: Action): string {
  if (script) return `Run the script ${script}`;
  return name ? `Call ${name}` : shorten(prompt.split('\n', 1).join(), 80);
}
