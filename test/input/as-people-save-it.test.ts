import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tidyEnvironment } from '../../cli/environment';
import { loadCustomSkills } from '../../engine/gate/custom-skills';
import { loadConfig } from '../../engine/providers/config';
import { timeOf } from '../../features/alerts/fields';
import { generic } from '../../features/alerts/formats/generic';
import { readBody } from '../../features/alerts/read-body';
import { givenPassphrase } from '../../features/backup/commands/archive/passphrase';

const folder = mkdtempSync(join(tmpdir(), 'nocturne-input-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name: string, content: string | Buffer) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const latin1 = (text: string) => Buffer.from(text, 'latin1');
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

describe('the guide of a custom skill', () => {
  function descriptionOf(guide: string | Buffer) {
    mkdirSync(join(folder, 'proxy'), { recursive: true });
    saved('proxy/guide.md', guide);
    return loadCustomSkills(folder, [])[0]?.description;
  }

  test.each([
    '\uFEFF---\r\ndescription: Café proxy\r\n---\r\nText',
    '\n--- \rDescription: "Café proxy"\r---\rText',
    '---\nname: proxy\n---\n\n# Café proxy\nText',
  ])('%j is described', (guide) => expect(descriptionOf(guide)).toBe('Café proxy'));

  test.each([
    [`---\ndescription: "a${'"\n'.repeat(2000)}---`, 'longer than 2,000 characters'],
    ['\n---\nname: a\ndescription: Proxy: how to\n---', 'guide.md, line 4: the front matter is not YAML'],
    [latin1('# Proxy\n\nCafé'), 'not UTF-8 text, from line 3'],
    [utf16('# Proxy'), 'not UTF-8 text, from line 1'],
  ])('a flaw is named by its line (%#)', (guide, message) => {
    expect(() => descriptionOf(guide)).toThrow(message);
  });
});

test('a config file in a legacy encoding may have accents in comments, but not in values', async () => {
  const section = '# Café\n[AI/Provider/a]\nType = ollama\n';
  expect((await loadConfig(saved('a.ini', latin1(section)), {})).providers).toHaveLength(1);
  await expect(loadConfig(saved('a.ini', latin1(`${section}Model = é`)), {})).rejects.toThrow(
    'line 4: Model is not UTF-8',
  );
});

test('values from a .env file lose its carriage returns and quotes, and passwords only the first', () => {
  const env = {
    NOCTURNE_PORT: '8787\r',
    DATABASE_URL: '"postgres://127.0.0.1/a" \r',
    OPENAI_API_KEY: "'key'",
    NOCTURNE_ADMIN_PASSWORD: '"a b" \r',
    IFS: ' ',
  };
  tidyEnvironment(env);
  expect(Object.values(env)).toEqual(['8787', 'postgres://127.0.0.1/a', 'key', '"a b" ', ' ']);
});

test('a backup is never locked with a passphrase that was misread', () => {
  expect(givenPassphrase(saved('phrase', '\uFEFFcafé\r\n'))).toBe('café');
  expect(givenPassphrase(saved('phrase', utf16('\uFEFFcafé')))).toBe('café');
  for (const bytes of [utf16('café'), latin1('café')])
    expect(() => givenPassphrase(saved('phrase', bytes))).toThrow('not UTF-8');
});

test('redact refuses UTF-16, in which it would find no secret', () => {
  const input = utf16('\uFEFFenable secret lantern9\r\n');
  const { status, stdout, stderr } = spawnSync(process.execPath, ['dist/cli/main.js', 'redact'], { input });
  expect([status, `${stdout}`, `${stderr}`]).toEqual([1, '', expect.stringContaining('UTF-16')]);
});

test.each([
  ['2030-02-01T02:00:00Z', Date.UTC(2030, 1, 1, 2)],
  ['2030-02-01 03:00:00 +0100', Date.UTC(2030, 1, 1, 2)],
  ['Fri, 1 Feb 2030 02:00:00 GMT', Date.UTC(2030, 1, 1, 2)],
  ['1900000000', 1_900_000_000_000],
  ['1900000000123', 1_900_000_000_123],
  ['01.02.2030 02:00', undefined],
  ['1/2/2030', undefined],
  ['7', undefined],
])("an alert's time %s is %s", (text, time) => expect(timeOf(text)).toBe(time));

test('a broken alert names the line of its fault', () => {
  const text = '{\n"message": "a",\n}';
  expect(readBody(generic, { text, isForm: false }).fault).toContain('on line 3');
});
