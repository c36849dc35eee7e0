import { z } from 'zod';
import type { AssistantFunction, FunctionRegistry } from '../gate/operation';
import type { ModelRequest, Tool } from '../providers/types';
import { loadedSkills, toMessages } from './messages';
import type { Run } from './runs';
import type { Step } from './transcript';

/** OpenAI refuses a request with more. */
const MAX_TOOLS = 128;

type Described = Pick<AssistantFunction, 'name' | 'description' | 'input'>;

const tools = new WeakMap<Described, Tool>();

export function toolOf(definition: Described): Tool {
  const known = tools.get(definition);
  if (known) return known;
  const { $schema: _, ...parameters } = z.toJSONSchema(definition.input, {
    io: 'input',
    override: dropImpliedBounds,
  });
  const tool = { name: definition.name, description: definition.description, parameters };
  tools.set(definition, tool);
  return tool;
}

/** Removes the default bounds of integers, which cost tokens in every request and tell the model nothing. */
function dropImpliedBounds({ jsonSchema }: { jsonSchema: { minimum?: number; maximum?: number } }): void {
  if (Math.abs(jsonSchema.minimum ?? 0) > 2 ** 30) delete jsonSchema.minimum;
  if (Math.abs(jsonSchema.maximum ?? 0) > 2 ** 30) delete jsonSchema.maximum;
}

/** Past the limit, the skills that were loaded longest ago lose their functions until they are loaded again. */
function functionsFor(registry: FunctionRegistry, run: Run, skills: string[]): AssistantFunction[] {
  const functions = registry.offered(run.kind, skills, run.withheld);
  return functions.length > MAX_TOOLS && skills.length > 0
    ? functionsFor(registry, run, skills.slice(1))
    : functions;
}

/** The whole request, as a pure function of the run and its transcript. */
export function buildRequest(registry: FunctionRegistry, run: Run, steps: Step[]): ModelRequest {
  const skills = registry.skills
    .filter(({ name }) => !run.withheld.includes(name))
    .map(({ name, description }) => `- ${name}: ${description}`);
  return {
    system: [run.system, '', 'Skills that you can load with load-skill:', ...skills].join('\n'),
    tools: functionsFor(registry, run, [...run.skills, ...loadedSkills(steps)]).map(toolOf),
    messages: toMessages(steps),
    temperature: run.model.temperature,
    maxOutputTokens: run.model.maxOutputTokens,
  };
}
