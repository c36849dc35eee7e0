import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readPlan } from '../../cli/views/plan-file';

const folder = mkdtempSync(join(tmpdir(), 'nocturne-plan-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(text: string) {
  writeFileSync(join(folder, 'plan.yaml'), `title: Uplink\n${text}\n`);
  return readPlan(join(folder, 'plan.yaml'));
}

test.each([
  ['commands:\n  - interface Gi0/1\n  - ! shutdown', 'line 4: Put quotes'],
  ['preChecks:\n  - command: ! grep -q old /etc/hosts', 'line 3: Put quotes'],
  ['rollback:\n  rm /tmp/new\n  systemctl restart nginx', 'line 2: Write "rollback: |"'],
])('text that YAML would change into another command is refused: %j', (text, problem) =>
  expect(read(text)).rejects.toThrow(problem),
);

test('the same text is read as written from a block, or from quotes', async () => {
  expect(await read('commands: |\n  interface Gi0/1\n  ! shutdown\nrollback: ["! true"]')).toMatchObject({
    commands: ['interface Gi0/1', '! shutdown'],
    rollback: ['! true'],
  });
});

test('a time may have a space after its date', async () => {
  expect(await read('expiresAt: 2030-01-31 02:00:00+01:00')).toMatchObject({
    expiresAt: '2030-01-31T02:00:00+01:00',
  });
});
