import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { isListedTo } from '../../core/common/schemas';
import { objectRef } from '../../core/estate/objects';
import type { AssistantFunction, FunctionRegistry, RunKind } from '../gate/operation';
import { fieldsOf, renameKey, respelledField, TARGET } from '../gate/spelling';
import type { Tool } from '../providers/types';

type Described = Pick<AssistantFunction, 'name' | 'description' | 'input'>;
type Schema = z.core.JSONSchema.JSONSchema;

/** A model may well pass a limit this low. It learns of a higher one from the error, if it ever gets there. */
const LOW_LIMIT = 10;
/** A shorter schema costs no more than a pointer to it. */
const WORTH_A_POINTER = 150;

const tools = new WeakMap<Described, Tool>();

/** A function as a model is told about it. The gate checks every rule that is left out here. */
export function toolOf(definition: Described): Tool {
  const known = tools.get(definition);
  if (known) return known;
  const { name, description, input } = definition;
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input', override: simplify });
  const tool = { name, description, parameters: respelled(schema, respelledField(input)) };
  tools.set(definition, listedFields(tool, input));
  return toolOf(definition);
}

function simplify({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: Schema }): void {
  const { def } = zodSchema._zod;
  if (def.type === 'union' && def.options === objectRef.options) {
    delete jsonSchema.anyOf;
    jsonSchema.type = 'string';
  }
  for (const rule of ['pattern', 'minimum', 'minLength', 'maxLength'] as const) delete jsonSchema[rule];
  for (const limit of ['maximum', 'maxItems'] as const)
    if ((jsonSchema[limit] ?? 0) > LOW_LIMIT) delete jsonSchema[limit];
  if (['""', '[]', '{}', 'null', 'false', '0'].includes(JSON.stringify(jsonSchema.default)))
    delete jsonSchema.default;
}

function respelled(schema: Schema, field: string | undefined): Schema {
  if (!field) return schema;
  const required = schema.required?.map((name) => (name === field ? TARGET : name));
  const properties = renameKey(schema.properties ?? {}, field, TARGET);
  return { ...schema, properties, ...(required && { required }) };
}

function withFields(tool: Tool, change: (fields: [string, Schema][]) => [string, Schema][]): Tool {
  const properties = Object.fromEntries(change(Object.entries(tool.parameters.properties ?? {})));
  return { ...tool, parameters: { ...tool.parameters, properties } };
}

function listedFields(tool: Tool, input: z.ZodType, kind?: RunKind): Tool {
  const hidden = Object.entries(fieldsOf(input)).flatMap(([name, field]) =>
    isListedTo(kind, field) ? [] : name,
  );
  return hidden.length === 0
    ? tool
    : withFields(tool, (fields) => fields.filter(([name]) => !hidden.includes(name)));
}

/** The lists that were built for each set of skills. A registry gets a new set when a stored skill changes. */
const toolLists = new WeakMap<FunctionRegistry['skills'], LRUCache<string, Tool[]>>();

/** The tools of one request. Each step gets the same objects, so a provider converts their schemas only once. */
export function toolsFor(registry: FunctionRegistry, kind: RunKind, functions: AssistantFunction[]): Tool[] {
  const lists = toolLists.get(registry.skills) ?? new LRUCache<string, Tool[]>({ max: 100 });
  const key = [kind, ...functions.map(({ name }) => name)].join();
  const list = lists.get(key) ?? buildTools(registry, kind, functions);
  toolLists.set(registry.skills, lists.set(key, list));
  return list;
}

/** Within a skill, a field that several functions share is explained only once. */
function buildTools(registry: FunctionRegistry, kind: RunKind, functions: AssistantFunction[]): Tool[] {
  const explained = new Map<string, string>();
  return functions.map((definition) => {
    const tool = listedFields(toolOf(definition), definition.input, kind);
    if (Object.keys(fieldsOf(definition.input)).length === 0) return tool;
    const skill = registry.skills.findIndex((candidate) => candidate.functions.includes(definition));
    return withFields(tool, (fields) =>
      fields.map(([name, field]) => {
        // Lists of the same objects are alike under any name, such as the checks before and after a change.
        const isList = JSON.stringify(field.items ?? '').length > WORTH_A_POINTER;
        const key = JSON.stringify(isList ? [skill, field.items] : [skill, name, field]);
        const first = explained.get(key);
        if (!first) explained.set(key, `${name} of ${tool.name}`);
        return [name, first && name !== TARGET ? brief(field, first) : field];
      }),
    );
  });
}

function brief({ description: _, default: __, ...field }: Schema, first: string): Schema {
  if (field.enum || JSON.stringify(field).length <= WORTH_A_POINTER) return field;
  return { ...outline(field), description: `Like ${first}` };
}

function outline({ type, items, anyOf, oneOf }: Schema): Schema {
  const options = anyOf ?? oneOf;
  if (options) return { anyOf: options.map(outline) };
  return { type, ...(items && { items: outline(items as Schema) }) };
}
