import { isRecord } from '../../core/common/json';
import type { JsonSchema } from '../../core/common/schemas';

const TYPES = ['string', 'integer', 'number', 'boolean', 'array', 'object', 'null'];
const MAX_DEPTH = 12;
/** References can make a short schema expand without end. Parts beyond this number accept any value. */
const MAX_PARTS = 2000;
const MAX_NOTE_LENGTH = 200;

/** Keywords that some provider refuses or drops. The model still reads them, in the description. */
const NOTES = ['format', 'minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'maxItems', 'default'];

// A type alias, because an interface is not assignable to JsonSchema.
type Portable = {
  type?: string;
  description?: string;
  enum?: string[];
  properties?: Record<string, Portable>;
  required?: string[];
  items?: Portable;
  anyOf?: Portable[];
};

/**
 * Converts a tool's JSON Schema to the subset that every provider accepts and shows to the model. The result
 * accepts everything that the original does, and often more. The function checks its own input anyway.
 */
export function portableSchema(root: JsonSchema): JsonSchema {
  let parts = 0;

  /** Inlines `$ref` and `allOf`. `open` lists the references that are being expanded. */
  function expand(given: unknown, open: string[], depth: number): JsonSchema {
    if (!isRecord(given) || depth > MAX_DEPTH || ++parts > MAX_PARTS) return {};
    const { $ref, allOf, ...own } = given;
    const inherited = listOf(allOf);
    if (typeof $ref === 'string' && !open.includes($ref)) {
      open.push($ref);
      inherited.push(referredTo(root, $ref));
    }
    return [...inherited.map((part) => expand(part, open, depth + 1)), own].reduce(merged);
  }

  function convert(given: unknown, outer: string[], depth: number): Portable {
    const open = [...outer];
    const { anyOf, oneOf, ...schema } = expand(given, open, depth);
    const inner = (part: unknown): Portable => convert(part, open, depth + 1);
    const description = descriptionOf(schema);
    const { type, properties, items, prefixItems } = schema;

    // When a schema also has `properties`, its options only say which properties go together.
    const options = properties ? [] : listOf(anyOf ?? oneOf);
    if (options.length > 0) return unionOf(options.map(inner), description);
    const values = 'const' in schema ? [schema.const] : listOf(schema.enum);
    const implied = properties ? 'object' : items ? 'array' : values.map(typeOf);
    const types = TYPES.filter((name) => [type ?? implied].flat().includes(name));
    const typed = types.map((name): Portable => {
      if (name === 'array') return { type: name, items: prefixItems ? {} : inner(items) };
      const words = values.filter((value) => typeof value === 'string');
      if (name === 'string' && words.length > 0) return { type: name, enum: words };
      // To llama.cpp, an empty `properties` means that no key is allowed.
      const fields = name === 'object' && isRecord(properties) ? Object.entries(properties) : [];
      if (fields.length === 0) return { type: name };
      const required = fields.map(([key]) => key).filter((key) => listOf(schema.required).includes(key));
      return {
        type: name,
        properties: Object.fromEntries(fields.map(([key, field]) => [key, inner(field)])),
        ...(required.length > 0 && { required }),
      };
    });
    return unionOf(typed, description);
  }

  // Providers take only a plain object at the top.
  const whole = convert(root, ['#'], 0);
  const fields = (whole.anyOf ?? [whole]).flatMap((option) => Object.entries(option.properties ?? {}));
  const properties = new Map<string, Portable>();
  for (const [key, field] of fields) {
    const earlier = properties.get(key);
    properties.set(key, earlier ? unionOf([earlier, field]) : field);
  }
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    ...(whole.required && { required: whole.required }),
  };
}

function unionOf(options: Portable[], description?: string): Portable {
  const flat = options.flatMap((option) => option.anyOf ?? [option]);
  const distinct = [...new Map(flat.map((option) => [JSON.stringify(option), option])).values()];
  const takesAnything = distinct.length === 0 || distinct.some(({ type }) => !type);
  const [only] = distinct;
  const union = takesAnything ? {} : distinct.length === 1 ? only : { anyOf: distinct };
  return { ...union, ...(description && { description }) };
}

function descriptionOf(schema: JsonSchema): string | undefined {
  const given = typeof schema.description === 'string' ? schema.description : '';
  // Gemini takes only strings in `enum`. A pattern helps only where nothing else says what is wanted.
  const hasOtherValues = [schema.enum, schema.const].flat().some((value) => typeof value === 'number');
  const keys = [...(hasOtherValues ? ['enum', 'const'] : []), ...NOTES, ...(given ? [] : ['pattern'])];
  const notes = keys
    .filter((key) => key in schema)
    .map(
      (key) =>
        `${key}: ${typeof schema[key] === 'string' && key !== 'default' ? schema[key] : JSON.stringify(schema[key])}`,
    )
    .filter((note) => note.length <= MAX_NOTE_LENGTH)
    .join(', ');
  return given && notes ? `${given} (${notes})` : given || notes || undefined;
}

function merged(first: JsonSchema, second: JsonSchema): JsonSchema {
  const both = { ...first, ...second, required: [...listOf(first.required), ...listOf(second.required)] };
  if (!isRecord(first.properties) || !isRecord(second.properties)) return both;
  return { ...both, properties: { ...first.properties, ...second.properties } };
}

/** Only references inside the schema are followed. */
function referredTo(root: JsonSchema, reference: string): unknown {
  const [start, ...path] = reference.split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  return start === '#' ? path.reduce<unknown>((part, key) => Object(part)[key], root) : undefined;
}

function typeOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? [...value] : [];
}
