import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { scratchFolder, timed } from '../support';
import { runCommand } from './commands';
import type { Input } from './openapi';
import type { Group, Pass, Row } from './rows';
import { newName, prose } from './values';
import { NOWHERE, newAlarms, plan, playbook } from './write-inputs';
import { maker } from './writes';

/**
 * Each list runs in order, and has a new NAME. ID is what its first command made, and ALARM is a new alarm. A word in
 * capitals that ends in FILE or FOLDER is a path.
 */
const SESSIONS = [
  ['agent create NAME --prompt-file TEXT_FILE', 'agent update NAME --description x', 'agent delete NAME'],
  ['alarm acknowledge ALARM', 'alarm comment ALARM x', 'alarm resolve ALARM'],
  ['alarm terminate ALARM'],
  ['asset create NAME', 'asset update ID --set model=x', 'asset delete ID'],
  ['change create PLAN_FILE', 'change edit ID PLAN_FILE', 'change delete ID'],
  [
    'document save TEXT_FILE --title NAME',
    'document attach ID task 101',
    'document detach ID task 101',
    'document confirm ID 1',
    'document delete ID',
  ],
  ['document import TEXT_FOLDER --as NAME'],
  ['group create NAME', 'group update NAME --rights approve', 'group delete NAME'],
  [
    'incident create NAME --object node-1',
    'incident link ID ALARM',
    'incident unlink ID ALARM',
    'incident assign ID admin',
    'incident unassign ID',
    'incident comment ID x',
    'incident state ID closed',
  ],
  ['memory save NAME x', 'memory edit ID y', 'memory delete ID'],
  ['message read-all'],
  ['monitoring connect alertmanager --name NAME'],
  [
    'node add NAME --address 127.0.0.1 --port 1 --platform linux',
    'node update NAME --tags x',
    'node delete NAME',
  ],
  [
    'operator create NAME',
    'operator update NAME --description x',
    'operator disable NAME',
    'operator reset NAME',
    'operator delete NAME',
  ],
  ['paging set site-1 --step 5:admin', 'paging clear site-1'],
  ['playbook create PLAYBOOK_FILE', 'playbook edit ID PLAYBOOK_FILE', 'playbook retire ID'],
  [
    `provider create NAME --type ollama --url ${NOWHERE}`,
    'provider update NAME --model x',
    'provider delete NAME',
  ],
  ['secret set NAME --value-file SECRET_FILE', 'secret delete NAME'],
  ['setting set AI.MaxRunTime 1800', 'setting reset AI.MaxRunTime'],
  [
    `source create NAME --kind prometheus --url ${NOWHERE}`,
    'source update NAME --description x',
    'source delete NAME',
  ],
  [
    'task create --file TEXT_FILE --at 2097-01-01T00:00:00Z --every 1h',
    'task pause ID',
    'task resume ID',
    'task hide ID',
    'task share ID',
    'task cancel ID',
    'task delete ID',
  ],
  ['token create NAME', 'token rotate ID'],
  [
    'user create NAME --no-password',
    'user update NAME --rights approve',
    'user disable NAME',
    'user enable NAME',
    'user delete NAME',
  ],
];

function writeFiles(pass: Pass): Input {
  const folder = scratchFolder();
  const write = (name: string, text: string): string => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  mkdirSync(join(folder, 'runbooks'));
  for (let n = 0; n < 10 * pass.scale; n++) write(`runbooks/${n}.md`, `# Page ${n}\n\n${prose(pass, 10)}`);
  return {
    TEXT_FOLDER: join(folder, 'runbooks'),
    TEXT_FILE: write('text.md', prose(pass, 10)),
    SECRET_FILE: write('secret', 'a-made-up-community'),
    PLAN_FILE: write('plan.yaml', stringify(plan(pass))),
    PLAYBOOK_FILE: write('playbook.yaml', stringify(playbook(pass))),
  };
}

/** The rows have no limit, because a row near a limit is repeated, and a delete works only once. */
export const writingCommands: Group = {
  name: 'CLI commands that write',
  samples: 1,
  async rows(pass) {
    if (pass.user.name !== 'admin') return [];
    const [files, make] = [writeFiles(pass), await maker(pass)];
    const rows: Row[] = [];
    for (const session of SESSIONS) {
      const values: Input = { ...files, NAME: newName(pass, 30), ALARM: (await newAlarms(pass, make))[0] };
      for (const words of session.map((line) => line.split(' '))) {
        const run = async (): Promise<void> => {
          const output = await runCommand(pass, [
            ...words.map((word) => `${values[word] ?? word}`),
            '--json',
          ]);
          values.ID ??= /"id": (\d+)/.exec(output)?.[1];
        };
        rows.push({ name: `nocturne ${words[0]} ${words[1]}`, sample: () => timed(run) });
      }
    }
    return rows;
  },
};
