import { z } from 'zod';
import { GUESS, PLAN } from './planted';

export type Input = Record<string, any>;

/** A route, function or tool. */
export interface Way {
  name: string;
  schema: any;
}

export const schemaOf = (input: z.ZodType = z.object({})) =>
  z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });

/** For the fields, by name, that a value of the right type does not satisfy. */
const FIELDS: Input = {
  command: 'uptime',
  commands: ['uptime'],
  oid: '1.3.6.1.2.1.1',
  oids: ['1.3.6.1.2.1.1.5.0'],
  options: ['a', 'b'],
  path: '/etc/motd',
  mac: '02:00:00:00:00:01',
  address: '127.0.0.1',
  when: '2097-01-01T00:00:00Z',
  roots: ['/etc'],
  answer: 'yes',
};

/** For what needs more than its required fields to reach a row. In a set, `id + 1` is the container and the ended change. */
const more = (id: number): Record<string, Input> => ({
  'assign-incident': { user: null },
  'check-path': { to: '127.0.0.1' },
  'compare-runs': { with: id },
  'create-change': PLAN,
  'create-metric': { origin: 'push' },
  'create-object': { class: 'node', address: '127.0.0.1', parentId: id + 1 },
  'create-playbook': PLAN,
  'create-schedule': { prompt: 'Look.' },
  'draft-playbook': PLAN,
  'forget-memory': { key: 'peer' },
  'get-change-node': { id: id + 1 },
  'import-nodes': { dryRun: true },
  'patch-file': { version: id, edits: [{ find: GUESS, replace: 'safe' }] },
  'remove-object-ai-data': { key: 'peer' },
  'rename-file': { to: '/etc/issue' },
  'save-document': { id, version: 1 },
  'set-escalation-policy': { object: id + 1, steps: [] },
  'set-snmp-login': { version: '2c', community: 'avocet-flint' },
  'trace-route': { to: '127.0.0.1' },
  'update-change': PLAN,
  'update-playbook': PLAN,
});

function sample(schema): unknown {
  if (schema.enum) return schema.enum[0];
  if (schema.anyOf) return sample(schema.anyOf[0]);
  if (schema.type === 'array') return [sample(schema.items)];
  if (schema.type === 'object') return requiredOf(schema);
  if (schema.type === 'boolean') return true;
  return ['integer', 'number'].includes(schema.type) ? Math.max(schema.minimum ?? 1, 1) : GUESS;
}

function requiredOf({ properties = {}, required = [] }): Input {
  return Object.fromEntries(required.map((field) => [field, FIELDS[field] ?? sample(properties[field])]));
}

/** These have the type of an id, and name no row that could be another user's. */
const NOT_A_ROW = ['after', 'version', 'upTo', 'responsibleIds', 'channel'];

const formsOf = (schema) => schema.anyOf?.flatMap(formsOf) ?? [schema];
const isId = (schema) => formsOf(schema).some(({ maximum }) => maximum === 2_147_483_647);
const isIdList = (schema) => formsOf(schema).some(({ items }) => items && isId(items));

/** A field that names a row. */
export interface Aim {
  field: string;
  required: boolean;
  at(id: number): Input;
}

export function aimsOf({ properties = {}, required = [] }: any): Aim[] {
  return Object.entries<any>(properties).flatMap(([field, schema]): Aim[] => {
    if (NOT_A_ROW.includes(field)) return [];
    const aim = { field, required: required.includes(field) };
    if (isId(schema)) return [{ ...aim, at: (id) => ({ [field]: id }) }];
    if (isIdList(schema)) return [{ ...aim, at: (id) => ({ [field]: [id] }) }];
    return aimsOf(schema).map((inner) => ({
      field: `${field}.${inner.field}`,
      required: false,
      at: (id) => ({ [field]: { ...requiredOf(schema), ...inner.at(id) } }),
    }));
  });
}

/** A valid input whose required ids are all `id`. */
export function inputFor({ name, schema }: Way, id: number): Input {
  const ids = aimsOf(schema).flatMap((aim) => (aim.required ? aim.at(id) : []));
  return Object.assign(requiredOf(schema), ...ids, more(id)[name]);
}

/** Each value of each field that chooses or searches, one at a time. */
export function filtersOf({ properties = {} }: any): Input[] {
  return Object.entries<any>(properties).flatMap(([field, schema]) => {
    const [form] = formsOf(schema);
    const searches = form.type === 'boolean' || (form.type === 'string' && !form.format);
    const values = form.enum ?? (searches ? [FIELDS[field] ?? sample(form)] : []);
    return values.map((value) => ({ [field]: value }));
  });
}
