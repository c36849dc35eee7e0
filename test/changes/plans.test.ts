import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { createRegistry } from '../../features';
import { check, evaluateCheck } from '../../features/changes/checks';
import { type DiagnosisFacts, diagnose } from '../../features/changes/diagnosis';
import { changePlan, inWaves } from '../../features/changes/plan';
import { renderPlan, sectionsOf } from '../../features/changes/render';
import { commandsBetween } from '../../features/changes/restore/commands';
import { sameConfiguration } from '../../features/changes/saving';
import { fitOf } from '../../features/changes/secrets/references';
import { startApi } from '../support/api';
import { ADD_NTP } from './support';

describe('checks', () => {
  const passes = (fields: object, text: string, before?: string, ok = true) =>
    evaluateCheck(check.parse({ command: 'show x', ...fields }), { ok, text }, before).passed;
  const PEERS = 'a up 120\nb up 95';
  const counts = { extract: 'up (\\d+)$' };

  test.each([
    [{ expect: 'contains', value: 'b up' }, PEERS, true],
    [{ expect: 'contains', value: 'B UP' }, PEERS, false],
    [{ expect: 'not-contains', value: 'down' }, PEERS, true],
    [{ expect: 'equals', value: 'active' }, 'inactive\n', false],
    [{ expect: 'equals', value: 'active' }, 'active\n', true],
    [{ expect: 'matches', value: '^b up' }, PEERS, true],
    [{ expect: 'not-matches', value: '^a' }, PEERS, false],
    [{ expect: 'at-least', value: 95, ...counts }, PEERS, true],
    [{ expect: 'at-least', value: 100, ...counts }, PEERS, false],
    [{ expect: 'at-most', value: '9e8' }, '1.5e+03', true],
    [{ expect: 'at-most', value: 5 }, '', false],
    [{ expect: 'at-most', value: 5 }, '1,000', false],
    [{ expect: 'at-least', value: 0, ...counts }, 'a down', false],
    [{ expect: 'not-contains', value: 'x', ...counts }, 'a down', false],
  ])('%j on %j is %s', (fields, text, passed) => expect(passes(fields, text)).toBe(passed));

  test.each([
    [{ expect: 'unchanged' }, 'a up 121\nb up 95', false],
    [{ expect: 'unchanged', extract: '^\\w+ \\w+' }, 'a up 121\nb up 95', true],
    [{ expect: 'within-percent', value: 5, ...counts }, 'a up 114\nb up 95', true],
    [{ expect: 'within-percent', value: 5, ...counts }, 'a up 113\nb up 95', false],
    [{ expect: 'within-percent', value: 5, ...counts }, 'a up 120\nb down', false],
  ])('%j against before, on %j, is %s', (fields, text, passed) =>
    expect(passes(fields, text, PEERS)).toBe(passed),
  );

  const DENIAL = 'cat: /etc/x: Permission denied';
  test.each([
    [{ expect: 'equals', value: 'inactive' }, false, 'inactive', 'inactive', true],
    [{ expect: 'at-most', value: 0 }, false, '0', '0', true],
    [{ expect: 'succeeds' }, false, 'inactive', 'inactive', false],
    [{ expect: 'not-contains', value: 'y' }, false, `x\n${DENIAL}`, 'x', false],
    [{ expect: 'not-contains', value: 'y' }, true, DENIAL, '', false],
    [{ expect: 'not-contains', value: 'y' }, true, DENIAL, DENIAL, true],
    [{ expect: 'contains', value: '/etc/x' }, false, DENIAL, '', false],
    [{ expect: 'matches', value: '^$' }, false, DENIAL, '', false],
  ])('%j with success %s on %j, of which %j is standard output, is %s', (fields, ok, text, stdout, passed) =>
    expect(evaluateCheck(check.parse({ command: 'x', ...fields }), { ok, text, stdout }).passed).toBe(passed),
  );

  test('a refused command passes no check', () => {
    expect(passes({ expect: 'not-contains', value: 'Idle' }, '% Invalid input', undefined, false)).toBe(
      false,
    );
  });
});

test('whatever the ledger and the node say, recovery sends nothing unsafe and claims nothing unseen', () => {
  const entry = fc.option(fc.record({ state: fc.constantFrom('sent', 'done', 'failed', 'unknown') }), {
    nil: undefined,
  });
  const seen = fc.option(fc.boolean(), { nil: undefined });
  const anyFacts = fc.record({
    entries: fc.record({ arm: entry, apply: entry, confirm: entry, rollback: entry }),
    hasTimer: fc.boolean(),
    timerPending: fc.boolean(),
    pastDeadline: fc.boolean(),
    mustUndo: fc.boolean(),
    asBefore: seen,
    asApplied: seen,
  });
  const holds = (facts: DiagnosisFacts): boolean => {
    const { entries, timerPending, pastDeadline, asBefore } = facts;
    const requirement = {
      undo:
        timerPending &&
        !pastDeadline &&
        !entries.rollback &&
        (entries.arm ?? entries.apply)?.state !== 'failed',
      'send-rollback': entries.apply && !entries.rollback && !asBefore,
      confirmed: entries.confirm && !entries.rollback && !facts.mustUndo,
      restored: asBefore,
      untouched: !entries.apply,
    };
    const diagnosis = diagnose(facts);
    return !(diagnosis in requirement) || Boolean(requirement[diagnosis]);
  };
  fc.assert(fc.property(anyFacts, holds), { seed: 1, numRuns: 3000 });
});

test.each([
  [{ hostTimer: 'firing', entries: { confirm: { state: 'failed' } }, asApplied: true }, 'await-timer'],
  [
    { hostTimer: 'failed', entries: { confirm: { state: 'unknown' } }, asApplied: true, asBefore: false },
    'unclear',
  ],
  [
    { hostTimer: 'gone', entries: { confirm: { state: 'failed' } }, asApplied: true, asBefore: false },
    'unclear',
  ],
  [
    { hostTimer: 'gone', entries: { confirm: { state: 'unknown' } }, asApplied: true, asBefore: false },
    'confirmed',
  ],
  [{ hostTimer: 'gone', entries: { confirm: { state: 'unknown' } } }, 'check-again'],
  [{ hostTimer: 'confirmed', entries: { confirm: { state: 'unknown' } } }, 'confirmed'],
  [{ hostTimer: 'confirmed', entries: { confirm: { state: 'done' } }, mustUndo: true }, 'send-rollback'],
  [{ hostTimer: 'dead', entries: {} }, 'send-rollback'],
  [{ hostTimer: 'dead', entries: { apply: { state: 'unknown' } } }, 'unclear'],
] as const)('a timer on a host with %j means %s', (facts, diagnosis) => {
  const entries = { arm: { state: 'done' }, apply: { state: 'done' }, ...facts.entries } as const;
  expect(diagnose({ hasTimer: true, timerPending: false, pastDeadline: false, ...facts, entries })).toBe(
    diagnosis,
  );
});

test.each(['linux', 'frr', 'eos', 'vrp'] as const)(
  'a plan that 0.1.0 stored for %s still has no timer',
  (platform) => {
    for (const timerMinutes of [5, null]) {
      const plan = changePlan.parse({ title: 'Old', ...ADD_NTP.ios, timerMinutes });
      const fleet = { targets: [{ id: 1, name: 'a', platform }], checked: [], secrets: [] };
      const text = renderPlan('', sectionsOf(plan, fleet));
      expect(text).toContain(
        `timer: NO TIMER on this platform (${platform}). If the change cuts off access, nothing undoes it.\n\nApply:`,
      );
      expect(text.includes('NOT SAVED')).toBe(platform === 'frr');
    }
  },
);

test('waves keep the order, and their last size repeats', () => {
  expect(inWaves([...'abcdef'], [1, 2])).toEqual([['a'], ['b', 'c'], ['d', 'e'], ['f']]);
});

test('a saved configuration differs by its statements, not by headers or certificates', () => {
  const running =
    'Current configuration : 90 bytes\n!\nhostname r\n certificate self-signed 01\n  3082022B 30820194 A0\n  quit\nend';
  const saved =
    'Using 90 out of 262136 bytes\n!\nhostname r\n certificate self-signed 01 nvram:IOS-Self-Sig#1.cer\nend';
  expect(sameConfiguration(running, saved)).toBe(true);
  expect(sameConfiguration(running.replace('end', 'ip routing\nend'), saved)).toBe(false);
});

test('a restore removes lines in reverse order, and replaces a value without removing its owner', () => {
  const now =
    'interface Gi0/1\n shutdown\n!\nrouter bgp 1\n neighbor a remote-as 3\n neighbor b remote-as 4\n neighbor b passive\nend';
  const then = 'no ip http server\nrouter bgp 1\n neighbor a remote-as 2\nend';
  expect(commandsBetween(now, then).join('|')).toBe(
    'router bgp 1| no neighbor b passive| no neighbor b remote-as 4|exit|interface Gi0/1| no shutdown|exit|' +
      'no ip http server|router bgp 1| neighbor a remote-as 2|exit',
  );
});

test('no secret that is allowed in a shell command can be more than one word there', () => {
  const values = fc.sample(fc.stringMatching(/^[a-c]{2}[ -~]{1,2}$/), { seed: 1, numRuns: 2000 });
  const allowed = values.filter((value) => fitOf(value) === 'shell');
  const script = allowed.map((value) => `printf '%s\\n' ${value} "${value}" '${value}'`).join('\n');
  expect(allowed.length).toBeGreaterThan(100);
  expect(execFileSync('bash', { input: script }).toString()).toBe(
    allowed.map((value) => `${value}\n`.repeat(3)).join(''),
  );
});

describe('drafts', () => {
  let api: Awaited<ReturnType<typeof startApi>>;
  const post = (fields: object) =>
    api.admin.post('/v1/changes', { title: 'NTP', nodes: ['ios'], ...ADD_NTP.ios, ...fields });
  beforeAll(async () => {
    api = await startApi({ services: { registry: createRegistry() } });
    for (const platform of ['ios', 'junos', 'linux'])
      await api.admin.post('/v1/objects', { class: 'node', name: platform, address: '127.0.0.1', platform });
    await api.admin.put('/v1/secrets/snmp', { value: 'kT93ms$72' });
  });
  afterAll(() => api.close());
  const UP = [{ command: 'uptime', expect: 'succeeds' }];
  const STEP = { nodes: ['ios'], commands: ['hostname x'], rollback: ['hostname y'] };

  test.each([
    [{ commands: ['hostname x', 'do reload'] }, 'commands: Blocked'],
    [{ rollback: ['do write erase'] }, 'rollback: Blocked'],
    [{ commands: ['hostname x', 'do  wr'] }, 'commands.1: Leave out'],
    [{ commands: ['exit', 'configure confirm'] }, 'commands.1: Leave out'],
    [{ nodes: ['junos'], commands: ['set system host-name x', 'top commit'] }, 'commands.1: Leave out'],
    [{ commands: ['hostname x\nend'] }, 'commands.0: Give each line'],
    [{ commands: [' '] }, 'commands: Give at least one'],
    [{ commands: ['snmp-server community kT93ms-71 RO'] }, 'seems to hold a secret'],
    [
      { postChecks: [{ command: 'clear ip bgp *', expect: 'succeeds' }] },
      'postChecks.0.command: A check must only read',
    ],
    [
      { postChecks: [{ command: 'show clock', expect: 'matches', value: '(?=x)' }] },
      'postChecks.0.value: Not an RE2',
    ],
    [{ postChecks: [] }, 'postChecks:'],
    [{ rollback: undefined }, 'rollback: Give at least one'],
    [{ nodes: [] }, 'nodes: Give at least one'],
    [{ postChecks: [{ node: 'junos', command: 'request system reboot', expect: 'succeeds' }] }, 'Blocked'],
    [{ commands: ['snmp-server community {{secret:other}} RO'] }, 'no secret named other'],
    [{ commands: ['snmp-server community x{{secret:snmp}} RO'] }, 'cannot be joined'],
    [{ nodes: ['linux'], commands: ['echo {{secret:snmp}}'], postChecks: UP }, 'could change the meaning'],
    [
      { postChecks: [{ command: 'show run | include {{secret:snmp}}', expect: 'succeeds' }] },
      'only as the value',
    ],
    [{ files: [{ path: '/etc/motd', content: '' }] }, 'only on Linux'],
    [{ nodes: ['linux'], files: [{ path: '/etc/shadow', content: '' }], postChecks: UP }, 'files.0.path:'],
    [{ restore: { from: 1, to: 2 } }, 'restore'],
    [{ steps: [STEP] }, 'nodes: Put the nodes inside'],
    [{ nodes: [], steps: [STEP] }, 'steps: Put the commands'],
    [{ nodes: [], commands: [], rollback: [], steps: [STEP, STEP] }, 'only one step'],
    [{ preChecks: [{ command: 'show clock', expect: 'unchanged' }] }, 'preChecks.0.expect:'],
    [{ timerMinutes: 1, settleSeconds: 60 }, 'timerMinutes: It must be at least 2'],
    [{ window: { from: '2090-01-02T00:00:00Z', until: '2090-01-01T00:00:00Z' } }, 'window:'],
    [{ nodes: ['ios', 'junos'] }, 'Give each platform its own item'],
  ])('%j is refused', async (fields, reason) => {
    expect((await post(fields)).body.reason).toContain(reason);
  });

  test('the analysis names the risks, and the export keeps text as text', async () => {
    const { id } = (
      await post({
        title: '![x](y)',
        commands: ['line vty 0 4', 'description ```'],
        timerMinutes: null,
        save: false,
      })
    ).body;
    const { warnings } = (await api.admin.get(`/v1/changes/${id}/analysis`)).body;
    expect(warnings.join('\n')).toMatch(/NO TIMER: this plan.*may affect access.*No pre-check.*NOT SAVED/s);
    const { markdown } = (await api.admin.get(`/v1/changes/${id}/export`)).body;
    expect(markdown).toMatch(/^# Change \d+: !\\\[x\\\]\(y\)$.*^````\nconfigure terminal$/ms);
  });

  test('a save from an older copy of a draft is refused', async () => {
    const path = `/v1/changes/${(await post({})).body.id}`;
    const save = (title: string) =>
      api.admin.put(path, { title, revision: 1, nodes: ['ios'], ...ADD_NTP.ios });
    expect([(await save('First')).status, (await save('Second')).status]).toEqual([200, 409]);
    expect((await api.admin.get(path)).body).toMatchObject({ title: 'First', revision: 2 });
  });

  test('a change says what its reader may do with it, and control of another node does not count', async () => {
    const { id } = (await post({})).body;
    const idOf = async (object: string) => (await api.admin.call('get-object', { object })).id;
    const [own, other] = [await idOf('ios'), await idOf('junos')];
    const mayDo = async (control: number) => {
      const user = await api.asUser({
        rights: ['use-assistant'],
        grants: { read: [own], control: [control] },
      });
      const { mayAlter, hasControl } = await user.call('get-change', { id });
      return [mayAlter, hasControl, (await user.post(`/v1/changes/${id}/cancel`)).status];
    };
    expect(await api.admin.call('get-change', { id })).toMatchObject({ mayAlter: true, hasControl: true });
    expect([await mayDo(other), await mayDo(own)]).toEqual([
      [false, false, 403],
      [false, true, 200],
    ]);
  });

  test('once submitted, a plan cannot be edited, deleted or submitted again', async () => {
    const path = `/v1/changes/${(await post({})).body.id}`;
    const edit = () => api.admin.put(path, { title: 'Other', nodes: ['ios'], ...ADD_NTP.ios });
    expect((await edit()).status).toBe(200);
    expect((await api.admin.post(`${path}/submit`)).body).toMatchObject({
      title: 'Other',
      state: 'awaiting-approval',
    });
    const attempts = [await edit(), await api.admin.delete(path), await api.admin.post(`${path}/submit`)];
    expect(attempts.map(({ status }) => status)).toEqual([409, 409, 409]);
    expect((await api.admin.post(`${path}/cancel`)).body.state).toBe('cancelled');
  });
});
