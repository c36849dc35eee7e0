import { z } from 'zod';

/** The part of JSON Schema that says what kind of value goes where, with a type of our own for a Date. */
export interface Shape {
  type?: string | string[];
  format?: string;
  const?: unknown;
  enum?: unknown[];
  properties?: Record<string, Shape>;
  required?: string[];
  additionalProperties?: Shape | false;
  items?: Shape;
  prefixItems?: Shape[];
  anyOf?: Shape[];
  oneOf?: Shape[];
  $ref?: string;
  $defs?: Record<string, Shape>;
}

export type Fields = Record<string, unknown>;

const shapes = new WeakMap<z.ZodType, Shape>();

export function shapeOf(schema: z.ZodType): Shape {
  const known = shapes.get(schema);
  if (known) return known;
  const root = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    // An MCP server's own schema is attached as metadata. That server gets every field, and checks them itself.
    metadata: z.registry(),
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === 'date') (jsonSchema as Shape).type = 'date';
    },
  }) as Shape;
  shapes.set(schema, root);
  return root;
}

export function alternativesOf(shape: Shape, root: Shape): Shape[] {
  if (shape.$ref) return alternativesOf(root.$defs?.[shape.$ref.replace('#/$defs/', '')] ?? root, root);
  return (shape.anyOf ?? shape.oneOf)?.flatMap((member) => alternativesOf(member, root)) ?? [shape];
}

export function hasType(shape: Shape, type: string): boolean {
  return [shape.type].flat().includes(type);
}

/** In a tagged union, only the member that the tag names applies. */
export function membersFor(objects: Shape[], fields: Fields): Shape[] {
  const tagged = objects.filter(({ properties = {} }) =>
    Object.entries(properties).every(
      ([name, { const: tag }]) => tag === undefined || fields[name] === undefined || fields[name] === tag,
    ),
  );
  return tagged.length > 0 ? tagged : objects;
}

export function shapesOfField(objects: Shape[], name: string): Shape[] {
  return objects.flatMap(
    ({ properties = {}, additionalProperties }) =>
      (Object.hasOwn(properties, name) ? properties[name] : additionalProperties) || [],
  );
}

/** The number or boolean that a text spells, where one is expected. */
export function scalarIn(text: string, expects: (type: string) => boolean): number | boolean | undefined {
  if ((expects('integer') || expects('number')) && /^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  return expects('boolean') && (text === 'true' || text === 'false') ? text === 'true' : undefined;
}
