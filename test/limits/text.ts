import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cronExpression } from '../../core/common/cron';
import { isMarkdownWithinLimits } from '../../core/common/markdown';
import { classify } from '../../core/devices/policy';
import { withAskpass } from '../../core/devices/ssh/sudo';
import { validateCommand } from '../../core/devices/validate-command';
import { parseInput } from '../../engine/gate/checks';
import { loadCustomSkills } from '../../engine/gate/custom-skills';
import { filesBelow, readDocumentFile } from '../../engine/knowledge/commands/documents/files';
import { loadConfig, parseConfig } from '../../engine/providers/config';
import { createModels } from '../../engine/providers/models';
import { generic } from '../../features/alerts/formats/generic';
import { readBody } from '../../features/alerts/read-body';
import { check } from '../../features/changes/checks';
import { changeDraft } from '../../features/changes/plan';
import { secretFields } from '../../features/changes/secrets/store';
import { findSuspects } from '../../features/diagnosis/find-suspects';
import { sectionOf } from '../../features/handover/schema';
import { Remarks } from '../../features/import/inventory';
import { readInventory } from '../../features/import/read';
import { readLogBody } from '../../features/logs/intake/bodies';
import { lineOf } from '../../features/logs/intake/framing';
import { flatten, readLogRecord } from '../../features/logs/intake/records';
import { searchText } from '../../features/logs/search-text';
import { catalogueOf } from '../../features/mcp/catalogue';
import { newSteps } from '../../features/paging/policies';
import { playbookInput } from '../../features/playbooks/input';
import { evaluateScript } from '../../features/scripts/evaluate';
import { answerMessages } from '../../features/slack/answer';
import { comparePart } from '../../features/snapshots/compare';
import { selection } from '../../features/ssh/fleet';
import { startLabModel } from '../../lab/model';
import { type Probes, requireWhole, times } from './probe';

const scratch = mkdtempSync(join(tmpdir(), 'nocturne-limits-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function file(name: string, content: string) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

function loadSkills(guides: string[]) {
  const folder = mkdtempSync(join(scratch, 'skills-'));
  for (const [index, guide] of guides.entries()) {
    mkdirSync(join(folder, `skill-${index}`));
    writeFileSync(join(folder, `skill-${index}`, 'guide.md'), guide);
  }
  loadCustomSkills(folder, []);
}

const inventory = (...lines: string[]) => readInventory(lines.join('\n'), undefined, new Remarks());

function inspect(command: string) {
  const verdict = classify('linux', command);
  if (verdict.class === 'dangerous') throw new Error(verdict.reason);
}

function format(markdown: string) {
  if (!isMarkdownWithinLimits(markdown)) throw new Error('plain text');
}

const SUCCEEDS = { command: 'show clock', expect: 'succeeds' };
const PLAN = { title: 'a', nodes: ['a'], commands: ['a'], rollback: ['a'], postChecks: [SUCCEEDS] };
const plan = (fields: object) => parseInput(changeDraft, { ...PLAN, ...fields });
const playbook = (fields: object) =>
  parseInput(playbookInput, { ...PLAN, trigger: { alarm: 'down' }, maxRunsPerDay: 1, ...fields });

/** Fails if a snapshot would not record all of these new routes. Static routes are settings, and others are states. */
function addRoutes(count: number, protocol: string) {
  const routes = times(count, (n) => ({ prefix: `10.0.${n}.0/24`, protocol, nextHops: [] }));
  const [before, after] = [[], routes].map((list) => ({ routes: { routes: list, partial: false } }));
  const last = comparePart('routes', before!, after!).at(-1)!;
  if (last.key === 'more') throw new Error(last.after!);
}

const catalogue = (tools: any[]) => catalogueOf('desk', tools, async (text) => text);

async function script(source: string) {
  const outcome = await evaluateScript(source, null, { timeMs: 30_000 });
  if (!outcome.ok) throw new Error(outcome.error);
}

/** Limits that need no database. */
export const TEXT_PROBES: Probes = {
  'Size of the config file': (count) => loadConfig(file('a.ini', '#'.repeat(count)), {}),
  'Custom skills': (count) => loadSkills(times(count, () => 'A skill')),
  "Size of a custom skill's guide": (count) => loadSkills(['A skill\n'.padEnd(count, 'a')]),

  'Nodes in an inventory': (count) => inventory(`node[1:${count}]`),
  'Characters in a line of an inventory': (count) => inventory('a.invalid', '#'.repeat(count)),
  'Wildcard patterns in an OpenSSH config': (count) =>
    inventory('Host a', ...times(count, (n) => `Host ${n}*`)),
  'Levels of YAML': (count) =>
    inventory(
      'all:',
      '  hosts:',
      '    b:',
      '  vars:',
      `    a: ${'['.repeat(count - 3)}${']'.repeat(count - 3)}`,
    ),
  'Levels of Ansible groups': (count) =>
    inventory(...times(count - 1, (n) => `[g${n}:children]\ng${n + 1}`), `[g${count - 1}]`, 'a'),
  'Jump hosts in a row': (count) => inventory('Host a', `ProxyJump ${times(count, (n) => `hop${n}`)}`),

  'Alerts in a body': (count) =>
    readBody(generic, { text: JSON.stringify(times(count, () => ({ message: 'a' }))), isForm: false }),
  'Log records in a body': (count) => readLogBody('a\n'.repeat(count), false),
  'Size of a syslog message': (count) => requireWhole(lineOf(Buffer.alloc(count, 'a'))),
  "A log record's other fields"(count) {
    const fields = flatten(Object.fromEntries(times(count, (n) => [`field${n}`, 'a'])));
    if ('…' in fields) throw new Error('…');
  },
  'Characters in one of those fields': (count) =>
    requireWhole(readLogRecord({ a: 'a'.repeat(count) }).details!.a),
  'Words in a log search': (count) => parseInput(searchText, 'a '.repeat(count)),

  'Characters in a command that is classified': (count) => inspect('echo '.padEnd(count, 'a')),
  'Levels of nesting in a command; a `$( )` is two': (count) =>
    inspect(`${'{ '.repeat(count - 1)}id${'; }'.repeat(count - 1)}`),
  'Simple commands in a command': (count) => inspect('id;'.repeat(count)),
  'Lines of a command for a network device': (count) =>
    validateCommand('ios', times(count, () => 'a').join('\n')),
  'Characters in one of those lines': (count) => validateCommand('ios', 'a'.repeat(count)),
  'Bytes of a command for Linux, with what is added for `sudo`': (count) =>
    validateCommand('linux', 'a'.repeat(count - withAskpass('').length)),
  'Nodes in a call': (count) => parseInput(selection, { nodes: times(count, (n) => `node${n}`) }),

  'Tools of an MCP server': (count) =>
    catalogue(times(count, (n) => ({ name: `tool${n}`, inputSchema: {} }))),
  async "Characters in a tool's schema"(count) {
    const title = 'a'.repeat(count - '{"title":""}'.length);
    const [tool] = await catalogue([{ name: 'tool', inputSchema: { title } }]);
    if (tool?.problem) throw new Error(tool.problem);
  },

  'Changed settings that a snapshot records for each part': (count) => addRoutes(count, 'static'),
  'Changed states that a snapshot records for each part': (count) => addRoutes(count, 'bgp'),
  'Nodes named in a search for suspects': (count) =>
    parseInput(findSuspects.input, { nodes: times(count, (n) => `node${n}`) }),
  'Characters in a symptom': (count) => parseInput(findSuspects.input, { symptom: 'a'.repeat(count) }),

  'Nodes in a change': (count) => plan({ nodes: times(count, (n) => `node${n}`) }),
  'Nodes in a wave': (count) => plan({ waves: [count] }),
  'Lines of commands, or of the rollback': (count) => plan({ commands: times(count, () => 'a') }),
  'Pre-checks, or post-checks': (count) => plan({ postChecks: times(count, () => SUCCEEDS) }),
  'Steps of a change': (count) =>
    plan({
      steps: times(count, (n) => ({ nodes: [`node${n}`], commands: ['a'], rollback: ['a'] })),
      nodes: [],
      commands: [],
      rollback: [],
    }),
  'Files that a change or a step edits': (count) =>
    plan({ files: times(count, (n) => ({ path: `/etc/${n}`, content: 'a' })) }),
  'Characters in a stored secret': (count) =>
    parseInput(secretFields, { name: 'a', value: '7'.padEnd(count, 'xQ-') }),
  'Nodes in a playbook': (count) => playbook({ nodes: times(count, (n) => `node${n}`) }),
  'Runs of a playbook in 24 hours': (maxRunsPerDay) => playbook({ maxRunsPerDay }),
  'Nodes that a playbook changes at once': (maxNodesAtOnce) => playbook({ maxNodesAtOnce }),
  'Steps of an escalation policy': (count) =>
    parseInput(
      newSteps,
      times(count, (n) => ({ afterMinutes: n, notify: ['a'] })),
    ),
  'Items in a section'(count) {
    const item = { time: new Date(), title: 'a', state: 'a', detail: 'a', link: null };
    if (sectionOf(times(count, () => item)).more) throw new Error('more');
  },

  "Characters in a check's or a redaction's pattern": (count) =>
    parseInput(check, { ...SUCCEEDS, extract: 'a'.repeat(count) }),
  'Characters in a cron expression': (count) =>
    parseInput(cronExpression, `0${' 2 * * *'.padStart(count - 1)}`),

  "Characters in a script's result, as JSON": (count) => script(`return 'a'.repeat(${count - 2})`),
  async "Size of a model's reply"(count) {
    const end = '\n\ndata: {"choices":[{"finish_reason":"stop"}]}\n\n';
    const lab = await startLabModel(() => ({ raw: end.padStart(count, `:${' '.repeat(10_000)}\n\n`) }));
    const models = createModels(parseConfig(lab.configFor('chat'), {}), { hold: jest.fn() });
    const request = { system: '', tools: [], messages: [{ role: 'user' as const, text: 'Hello' }] };
    await models
      .complete({ slot: 'default' }, request, { signal: new AbortController().signal })
      .finally(lab.close);
  },

  'Size of a file to import': (count) => readDocumentFile(file('a.txt', 'a'.repeat(count))),
  'Files in a folder to import'(count) {
    mkdirSync(join(scratch, 'wiki'), { recursive: true });
    for (let index = 0; index < count; index++)
      writeFileSync(join(scratch, 'wiki', `${index}`), '', { flag: 'a' });
    return filesBelow(join(scratch, 'wiki'));
  },

  'Lines that are not empty': (count) => format('a\n'.repeat(count)),
  'Marks in one paragraph, such as `*` and `[`': (count) => format('*a '.repeat(count)),
  'Lists and quotes opened on one line': (count) => format(`${'> '.repeat(count)}a`),
  'Characters of an answer in Slack'(count) {
    const last = JSON.stringify(answerMessages('a'.repeat(count), { path: '/', url: null }).at(-1));
    if (last.includes('too long')) throw new Error(last);
  },
};
