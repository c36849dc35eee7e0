import type { Context } from '../../engine/gate/operation';
import { scriptPrompt } from '../../engine/tasks/run-settings';
import { createTask, taskInput } from '../../engine/tasks/tasks';
import { prepareScript, type ScriptRequest } from './jobs';

/** Starts a script, from the library or given as source, as a task in the actor's name. Returns the task's id. */
export async function startScript(context: Context, request: ScriptRequest): Promise<{ id: number }> {
  const script = await prepareScript(context, request);
  const description = script.name ? `Script ${script.name}` : 'Script';
  return createTask(context, {
    ...taskInput.parse({ prompt: description }),
    prompt: scriptPrompt(script),
    description,
    script,
  });
}
