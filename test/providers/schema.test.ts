import fc from 'fast-check';
import { z } from 'zod';
import { toolOf } from '../../engine/loop/tools';
import { portableSchema } from '../../engine/providers/schema';
import { createRegistry } from '../../features';
import { LAB_FORMATS } from '../../lab/model';
import { ask, setUp } from './support';

const portable: z.ZodType = z.lazy(() =>
  z
    .strictObject({
      type: z.enum(['string', 'integer', 'number', 'boolean', 'array', 'object', 'null']),
      description: z.string(),
      enum: z.array(z.string()).min(1),
      properties: z.record(z.string(), portable),
      required: z.array(z.string()).min(1),
      items: portable,
      anyOf: z.array(portable).min(2),
    })
    .partial()
    .refine(({ type, items }) => (type === 'array') === Boolean(items)),
);

const text = { type: 'string' };
const fieldOf = (a: unknown, rest = {}) =>
  (portableSchema({ properties: { a }, ...rest }).properties as any).a;

test.each([
  [
    { ...text, maxLength: 2000, pattern: '^\\p{L}$', description: 'A name' },
    { ...text, description: 'A name' },
  ],
  [
    { ...text, pattern: '^call:\\d+$' },
    { ...text, description: 'pattern: ^call:\\d+$' },
  ],
  [
    { type: 'integer', maximum: 50, default: 10, description: 'Rows' },
    { type: 'integer', description: 'Rows (maximum: 50, default: 10)' },
  ],
  [true, {}],
  [{ const: 'raise' }, { ...text, enum: ['raise'] }],
  [{ enum: [1, 2] }, { type: 'number', description: 'enum: [1,2]' }],
  [{ type: ['string', 'null'] }, { anyOf: [text, { type: 'null' }] }],
  [{ anyOf: [{ oneOf: [text, { type: 'integer' }] }, text] }, { anyOf: [text, { type: 'integer' }] }],
  [{ type: 'array' }, { type: 'array', items: {} }],
  [{ type: 'object', properties: {}, additionalProperties: text }, { type: 'object' }],
  [
    { allOf: [{ properties: { b: text }, required: ['b', 'gone'] }, { properties: { c: text } }] },
    { type: 'object', properties: { b: text, c: text }, required: ['b'] },
  ],
  [{ $ref: '#/$defs/tree' }, { type: 'object', properties: { name: text, child: {} } }],
  [{ $ref: 'other.json#/$defs/tree' }, {}],
])('%j becomes %j', (given, expected) => {
  const tree = { properties: { name: text, child: { $ref: '#/$defs/tree' } } };
  expect(fieldOf(given, { $defs: { tree } })).toEqual(expected);
});

test('a choice at the top becomes one object', () => {
  const option = (kind: string) => ({
    properties: { kind: { const: kind }, [kind]: text },
    required: [kind],
  });
  expect(portableSchema({ oneOf: [option('a'), option('b')] })).toEqual({
    type: 'object',
    properties: {
      kind: {
        anyOf: [
          { ...text, enum: ['a'] },
          { ...text, enum: ['b'] },
        ],
      },
      a: text,
      b: text,
    },
  });
});

test('references that multiply stay small', () => {
  const level = (next: number) => ({
    properties: Object.fromEntries([...'abcdefgh'].map((key) => [key, { $ref: `#/$defs/${next}` }])),
  });
  const $defs = Array.from({ length: 30 }, (_, index) => level(index + 1));
  expect(JSON.stringify(portableSchema({ ...level(0), $defs })).length).toBeLessThan(100_000);
});

test('any mix of keywords and values gives the small form', () => {
  const keyword = fc.constantFrom(
    ...'type properties required items prefixItems anyOf oneOf allOf enum const $ref default description pattern'.split(
      ' ',
    ),
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie('value'), { maxKeys: 4 }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('object', 'array', 'string', 'type', '#', '#/properties', 1, true, null),
      tie('schema'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
  }));
  fc.assert(
    fc.property(
      schema,
      (given) => void portable.parse(portableSchema({ properties: { given }, ...(given as object) })),
    ),
    { seed: 5, numRuns: 500 },
  );
});

test('every built-in tool keeps its arguments, in the small form', () => {
  for (const { parameters } of createRegistry().functions.map(toolOf)) {
    const converted = portableSchema(parameters);
    portable.parse(converted);
    expect(Object.keys(converted.properties!)).toEqual(Object.keys(parameters.properties!));
    expect(converted.required).toEqual(parameters.required);
  }
});

test.each(LAB_FORMATS)('%s sends the small form', async (format) => {
  const { lab, models } = await setUp(format, { text: 'ok' });
  const parameters = { properties: { a: { ...text, maxLength: 2000 } } };
  await ask(models, { tools: [{ name: 'run', description: 'Runs', parameters }] });
  expect(JSON.stringify(lab.requests[0]!.body)).toContain(
    '{"type":"object","properties":{"a":{"type":"string"}}}',
  );
});
