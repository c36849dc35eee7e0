import fc from 'fast-check';
import { z } from 'zod';
import { nearestName } from '../../core/common/nearest';
import { authoriseCall } from '../../engine/gate/checks';
import { repairArguments } from '../../engine/gate/repair-arguments';
import { buildRequest } from '../../engine/loop/request';
import { toolOf } from '../../engine/loop/tools';
import { createRegistry } from '../../features';

const registry = createRegistry();
const admin: any = { name: 'admin', rights: ['administer'] };
const NOW = Date.parse('2030-01-31T12:00:00Z');
const repaired = (name: string, given: Record<string, unknown>) =>
  repairArguments(registry.find(name)!.input, given, NOW);
const toolsOf = (skills: string[], withheld: string[] = []) =>
  buildRequest(registry, { kind: 'task', skills, withheld, system: '', model: {} } as any, []).tools;

describe('what a model is told', () => {
  test('a target is node or nodes, and a period is since and until', () => {
    const other = /^(object|scope|container|nodeId|period|eventMinutes)$/;
    const odd = registry.functions
      .map(toolOf)
      .flatMap(({ name, parameters }) =>
        Object.keys(parameters.properties ?? {}).flatMap((field) =>
          other.test(field) ? `${name}.${field}` : [],
        ),
      );
    expect(odd).toEqual([]);
    for (const { name, input } of registry.functions) {
      for (const field of ['since', 'until'].flatMap((key) => (input as z.ZodObject).shape?.[key] ?? []))
        expect([name, field.safeParse('-12h').success]).toEqual([name, true]);
    }
  });

  test('a function that is not listed names one that exists, and is listed when that one is withheld', () => {
    for (const { replacedBy, listedWith } of registry.functions) {
      if (replacedBy) expect(registry.find(replacedBy)).toBeDefined();
      if (listedWith) expect(registry.skills.map(({ name }) => name)).toContain(listedWith);
    }
    const names = (...args: Parameters<typeof toolsOf>) => toolsOf(...args).map(({ name }) => name);
    expect(names(['knowledge']).filter((name) => /ai-data|force-poll/.test(name))).toEqual([]);
    expect(names([], ['knowledge'])).toContain('get-object-ai-data');
    expect(names(['alarm-management'])).toContain('force-poll');
  });

  test("a task's first request stays small", () => {
    expect(JSON.stringify(toolsOf([])).length).toBeLessThan(7000);
  });

  test('a field that points to another points to one that is explained in the same request', () => {
    const tools = toolsOf(['changes', 'event-processing']);
    const pointers = [...JSON.stringify(tools).matchAll(/"Like (\w+) of ([\w-]+)"/g)];
    expect(pointers.length).toBeGreaterThan(0);
    for (const [, field, tool] of pointers) {
      const { properties }: any = tools.find(({ name }) => name === tool)!.parameters;
      expect(JSON.stringify(properties[field!])).toContain('"properties"');
    }
  });
});

test('both spellings of a target give the same input, so an approval has one fingerprint', () => {
  const parsed = (given: Record<string, unknown>) =>
    JSON.stringify(
      authoriseCall(admin, registry.find('start-maintenance')!, { reason: 'x', minutes: 5, ...given }),
    );
  expect(parsed({ node: 'r1' })).toBe(parsed({ object: 'r1' }));
  expect(() => parsed({ node: 'r1', object: 'r2' })).toThrow('node: unknown field');
  expect(() => parsed({ node: 'r1', colour: 1 })).toThrow(
    'colour: unknown field (valid fields: node, reason',
  );
});

test.each([
  [
    'execute-ssh-command',
    { host: ['r1'], command: 'w', timeout_seconds: '30' },
    { node: 'r1', command: 'w', timeoutSeconds: 30 },
  ],
  [
    'execute-fleet-command',
    { node: 'r1', command: '[ -f /x ]', tag: null },
    { nodes: ['r1'], commands: ['[ -f /x ]'] },
  ],
  ['execute-fleet-command', { nodes: '["a", "b"]', platform: 'IOS' }, { nodes: ['a', 'b'], platform: 'ios' }],
  ['alarm-list', { container: 'dc1', text: 404 }, { node: 'dc1', text: '404' }],
  ['start-maintenance', { startAt: '+2h' }, { startAt: '2030-01-31T14:00:00.000Z' }],
  [
    'finish-iteration',
    { causes: { node: 'r1', kind: 'link_down' } },
    { causes: [{ node: 'r1', kind: 'link-down' }] },
  ],
])('%s accepts %j', (name, given, meant) => {
  expect(repaired(name, given)).toEqual(meant);
});

test.each([
  ['execute-ssh-command', { node: ['r1', 'r2'], command: ['a', 'b'] }],
  ['execute-ssh-command', { node: 'r1', host: 'r2', timeoutSeconds: '30s' }],
  ['modify-epp-rule', { tag: null }],
  ['search-log', { host: 'r1', text: 1.1 }],
])('%s leaves %j as it is', (name, given) => {
  expect(repaired(name, given)).toEqual(given);
});

test("repairing twice changes nothing more, and an MCP server's arguments are never touched", () => {
  const key = fc.constantFrom(
    'node',
    'nodes',
    'host',
    'commands',
    'command',
    'Limit',
    'postChecks',
    'window',
    'x',
  );
  const name = fc.constantFrom('execute-fleet-command', 'create-change', 'alarm-list', 'finish-iteration');
  fc.assert(
    fc.property(name, fc.dictionary(key, fc.jsonValue({ maxDepth: 2 })), (chosen, given) => {
      const once = repaired(chosen, given);
      expect(repaired(chosen, once)).toEqual(once);
      expect(repairArguments(z.looseObject({}), given)).toEqual(given);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a name is suggested only if it is close', () => {
  const names = ['core-sw1', 'execute-ssh-command', 'r1'];
  const suggested = ['Core_SW1', 'core-sv1', 'ssh-command', 'r2', 'printer'].map((name) =>
    nearestName(name, names),
  );
  expect(suggested).toEqual(['core-sw1', 'core-sw1', 'execute-ssh-command', undefined, undefined]);
});
