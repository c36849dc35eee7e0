import { liveRedactor } from '../../core/access/redaction';
import { presentAndRetiredSecrets } from '../../core/access/retired-secrets';
import { systemPrompt } from '../../engine/loop/prompts';
import { redactStoredPrompts } from '../../engine/loop/redact-prompts';
import { createRun, loadRun } from '../../engine/loop/runs';
import { type Estate, startEstate } from '../estate/support';
import { eventually } from '../support/eventually';

let estate: Estate;
beforeAll(async () => {
  estate = await startEstate();
});
afterAll(() => estate.close());

const login = (password: string) => ({ name: 'core', username: 'ops', password });
const known = async () => (await presentAndRetiredSecrets(estate.db, estate.services.vault)).sort();
const retiredRows = () => estate.db.column<Buffer>`select secret from retired_secrets`;

test('a replaced or deleted password stays hidden for a year, sealed and stored once', async () => {
  const { admin, db, services } = estate;
  const { redact } = liveRedactor(db, services.bus, services.vault, []);
  const { id } = (await admin.post('/v1/credentials', login('firstlantern'))).body;
  for (const password of ['secondlantern', 'firstlantern', 'thirdlantern', 'thirdlantern'])
    await admin.put(`/v1/credentials/${id}`, login(password));
  const node = await estate.node('gone', { ssh: { username: 'ops', password: 'fourthlantern' } });
  await admin.delete(`/v1/objects/${node}`);

  const all = ['firstlantern', 'fourthlantern', 'secondlantern', 'thirdlantern'];
  await eventually(async () => !(await redact(all.join(' '))).includes('lantern'));
  expect(await known()).toEqual(all);
  expect(await retiredRows()).toHaveLength(3);
  expect(Buffer.concat(await retiredRows()).includes('lantern')).toBe(false);

  await db.run`update retired_secrets set retired_at = now() - interval '13 months'`;
  expect(await known()).toEqual(['thirdlantern']);
  expect(await retiredRows()).toEqual([]);
});

test('only the newest 10,000 are kept', async () => {
  const sealed = Array.from({ length: 10_002 }, (_, n) =>
    estate.services.vault.seal({ password: `old-${n}` }),
  );
  await estate.db.run`insert into retired_secrets (secret) select unnest(${sealed}::bytea[])`;
  const values = await known();
  expect(['old-1', 'old-2', 'old-10001'].map((value) => values.includes(value))).toEqual([false, true, true]);
  expect(await estate.db.run`delete from retired_secrets`).toBe(10_000);
});

test('the prompt settings are redacted as they are saved, and at start if an older version saved them', async () => {
  const { admin, db, services } = estate;
  const saved = await admin.put('/v1/settings/AI.Profile', {
    value: 'We use snmp-server community elm-2291 RO',
  });
  expect(saved.body.value).toMatch(/^We use snmp-server community \[secret:\w+\] RO$/);

  await db.run`insert into settings (name, value) values ('AI.ChatPrompt', '"The password is Moss-41."')`;
  const chat = {
    kind: 'chat',
    subjectId: 1,
    iteration: 1,
    userId: admin.actor.id,
    narrowedTo: null,
  } as const;
  const runId = await createRun(db, { ...chat, model: { slot: 'interactive' }, prompt: 'Hello' });
  await redactStoredPrompts(db, services);
  const prompt = await systemPrompt(db, 'chat', '');
  expect(prompt).toContain('The password is [secret:');
  expect(prompt).not.toMatch(/elm-2291|Moss-41/);
  expect((await loadRun(db, runId)).system).toBe(prompt);
});
