import type { Context } from '../../gate/operation';
import { prepareScript, type ScriptRequest, scriptPrompt } from '../../scripts/jobs';
import { createTask, taskInput } from './tasks';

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
