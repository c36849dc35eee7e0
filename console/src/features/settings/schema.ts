/** The part of JSON Schema that chooses a setting's control. Validating is left to the API. */
export interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  anyOf?: Schema[];
}

/** A text that may be this long is edited in a text area. */
const LONG_TEXT = 4000;

export type Control =
  'switch' | 'number' | 'choice' | 'line' | 'text' | 'choices' | 'lines' | 'entries' | 'fields' | 'json';

function listControl(items: Schema = {}): Control {
  const ofOne = controlFor(items);
  if (ofOne === 'choice') return 'choices';
  if (ofOne === 'line') return 'lines';
  return ofOne === 'fields' ? 'entries' : 'json';
}

/** Whatever has no control of its own is edited as JSON. */
export function controlFor(schema: Schema): Control {
  switch (schema.type) {
    case 'boolean':
      return 'switch';
    case 'integer':
    case 'number':
      return 'number';
    case 'string':
      if (schema.enum) return 'choice';
      return (schema.maxLength ?? 0) >= LONG_TEXT ? 'text' : 'line';
    case 'array':
      return listControl(schema.items);
    case 'object':
      return schema.properties ? 'fields' : 'json';
    default:
      return schema.anyOf?.every(({ type }) => type === 'string') ? 'line' : 'json';
  }
}

/** What a new entry of a list starts as. It leaves choices to the user, and optional fields out. */
export function blankFor(schema: Schema): unknown {
  if (schema.default !== undefined) return schema.default;
  if (schema.type === 'array') return [];
  if (schema.type === 'boolean') return false;
  if (schema.type !== 'object') return undefined;
  const { properties = {}, required = [] } = schema;
  return Object.fromEntries(required.map((name) => [name, blankFor(properties[name] ?? {})]));
}
