import { z } from 'zod';
import type { JsonSchema } from '../core/common/schemas';
import type { OpenApiEndpoint } from '../engine/raw-routes';
import { KEY_PARAMETER } from './idempotency';

interface ObjectSchema extends JsonSchema {
  properties?: Record<string, JsonSchema>;
  required?: string[];
}

const PARAMETER = /:(\w+)/g;

export function openApiDocument(endpoints: OpenApiEndpoint[]): object {
  const paths: Record<string, Record<string, object>> = {};
  const schemas: Record<string, JsonSchema> = {
    Error: toJsonSchema(z.object({ reason: z.string() }), 'output'),
  };
  for (const endpoint of endpoints) {
    const path = endpoint.route.path.replace(PARAMETER, '{$1}');
    paths[path] = { ...paths[path], [endpoint.route.method.toLowerCase()]: describe(endpoint, schemas) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Nocturne', version: '1' },
    security: [{ token: [] }],
    paths,
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } }, schemas },
  };
}

function toJsonSchema(schema: z.ZodType, io: 'input' | 'output'): JsonSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === 'date')
        Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
    },
  });
  return converted;
}

function describe(endpoint: OpenApiEndpoint, components: Record<string, JsonSchema>): object {
  const { name, description, route, right, input = z.object({}), output = z.unknown() } = endpoint;

  /** A recursive schema refers to its own root, which inside the document has to be a component. */
  const embed = (schema: z.ZodType, io: 'input' | 'output'): JsonSchema => {
    const text = JSON.stringify(toJsonSchema(schema, io));
    const embedded = JSON.parse(text.replaceAll('"$ref":"#', `"$ref":"#/components/schemas/${name}-${io}`));
    if (text.includes('"$ref":"#')) components[`${name}-${io}`] = embedded;
    return embedded;
  };

  const isEmpty = output instanceof z.ZodVoid || output instanceof z.ZodUndefined;
  const content = endpoint.produces
    ? { [endpoint.produces]: {} }
    : { 'application/json': { schema: embed(output, 'output') } };
  return {
    operationId: name,
    description,
    tags: [route.path.split('/')[2] ?? 'server'],
    ...(right === 'anyone' ? { security: [] } : { 'x-right': right }),
    ...describeRequest(endpoint, embed(input, 'input')),
    responses: {
      [route.status ?? (isEmpty ? 204 : 200)]: { description: 'Success', ...(isEmpty ? {} : { content }) },
      default: {
        description: 'A refusal or a failure',
        content: { 'application/json': { schema: { $ref: '#/components/schemas/Error' } } },
      },
    },
  };
}

function describeRequest({ route, consumes, takesKey }: OpenApiEndpoint, input: ObjectSchema): object {
  const { properties = {}, required = [] } = input;
  const inPath = [...route.path.matchAll(PARAMETER)].map(([, name = '']) => name);
  const others = Object.entries(properties).filter(([name]) => !inPath.includes(name));
  const othersRequired = required.filter((name) => !inPath.includes(name));
  const hasJsonBody = !consumes && route.method !== 'GET' && route.method !== 'DELETE';

  const parameters = [
    ...inPath.map((name) => ({
      name,
      in: 'path',
      required: true,
      schema: properties[name] ?? { type: 'string' },
    })),
    ...(hasJsonBody ? [] : others).map(([name, schema]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      schema,
    })),
    ...(takesKey ? [KEY_PARAMETER] : []),
  ];
  if (consumes) {
    const content = Object.fromEntries(consumes.map((type) => [type, {}]));
    return { parameters, requestBody: { required: true, content } };
  }
  if (!hasJsonBody || (input.properties && others.length === 0)) return { parameters };
  const schema = { ...input, properties: Object.fromEntries(others), required: othersRequired };
  const requestBody = { required: othersRequired.length > 0, content: { 'application/json': { schema } } };
  return { parameters, requestBody };
}
