import type { AssistantFunction, FunctionRegistry } from '../gate/operation';
import type { ModelRequest } from '../providers/types';
import { loadedSkills, toMessages } from './messages';
import type { Run } from './runs';
import { toolsFor } from './tools';
import type { Step } from './transcript';

/** OpenAI refuses a request with more. */
const MAX_TOOLS = 128;

/**
 * What the model may call, and the part of it that the request lists. Past the limit, the skills that were loaded
 * longest ago lose their functions until they are loaded again.
 */
export function functionsFor(
  registry: FunctionRegistry,
  run: Run,
  steps: Step[],
): Record<'callable' | 'listed', AssistantFunction[]> {
  for (let skills = [...run.skills, ...loadedSkills(steps)]; ; skills = skills.slice(1)) {
    const callable = registry.offered(run.kind, skills, run.withheld);
    const listed = callable.filter((definition) => registry.isListed(definition, skills, run.withheld));
    if (listed.length <= MAX_TOOLS || skills.length === 0) return { callable, listed };
  }
}

/** The whole request, as a pure function of the run and its transcript. */
export function buildRequest(registry: FunctionRegistry, run: Run, steps: Step[]): ModelRequest {
  const skills = registry.skills
    .filter(({ name }) => !run.withheld.includes(name))
    .filter(
      ({ functions }) =>
        functions.length === 0 || functions.some(({ offeredTo }) => offeredTo?.includes(run.kind) ?? true),
    )
    .map(({ name, description }) => `- ${name}: ${description}`);
  return {
    system: [run.system, '', 'Skills for load-skill:', ...skills].join('\n'),
    tools: toolsFor(registry, run.kind, functionsFor(registry, run, steps).listed),
    messages: toMessages(steps),
    temperature: run.model.temperature,
    maxOutputTokens: run.model.maxOutputTokens,
  };
}
