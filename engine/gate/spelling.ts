import { z } from 'zod';

/** What models call the target of any function. */
export const TARGET = 'node';

/** What routes, and the calls that are already stored, call it. */
const OTHER_SPELLINGS = ['object', 'scope', 'container', 'nodeId'];

/** A function of an MCP server has none here, so its fields are never renamed or repaired. */
export function fieldsOf(input: z.ZodType): Record<string, z.ZodType> {
  return input instanceof z.ZodObject ? input.shape : {};
}

/** The field that models know as `node`, if the function calls it something else. */
export function respelledField(input: z.ZodType): string | undefined {
  const fields = fieldsOf(input);
  return TARGET in fields || 'nodes' in fields ? undefined : OTHER_SPELLINGS.find((name) => name in fields);
}

export function renameKey<Value>(
  record: Record<string, Value>,
  from: string,
  to: string,
): Record<string, Value> {
  if (to in record) return record;
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key === from ? to : key, value]));
}
