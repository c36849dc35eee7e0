import type { Platform } from '../../core/platforms';
import { createRedactor } from '../../core/redact';
import { Pane } from '../../features/terminals/pane';
import { Recorder } from '../../features/terminals/recorder';
import { redactLines } from '../../features/terminals/redacted';

const redactor = createRedactor({ key: Buffer.alloc(32) });
const PROMPT = 'ops@web1:~$ ';

/** Plays keys and output in turn. Returns all that was stored or could be read at any step, and the record. */
async function play(steps: (string | { keys: string })[], platform: Platform = 'linux') {
  const channel = { writable: false, writableLength: 0 };
  const pane = new Pane(channel as any, platform, { cols: 60, rows: 10 }, () => {});
  const redact = async (text: string) => redactor.redact(pane.hideSecrets(text), platform);
  const seen: string[] = [];
  let record = '';
  const run = async (sql: TemplateStringsArray, ...values: unknown[]) => {
    seen.push(values.join(' '));
    if (sql[0]!.includes('terminal_records')) record += values[1];
  };
  const recorder = new Recorder({ run } as any, 1, pane, redactor.stream(platform), redact);
  for (const step of steps) {
    if (typeof step === 'string') await pane.draw(Buffer.from(step.replaceAll('\n', '\r\n')));
    else pane.press(Buffer.from(step.keys));
    await recorder.save();
    seen.push(...(await redactLines(pane.mirror.lines(), redact)));
  }
  recorder.keepFullScreen();
  await recorder.end();
  return { seen: seen.join('\n'), record };
}
const entering = (line: string) => [{ keys: `${line}\r` }, `${line}\n`];
const THEN_UPTIME = [...entering('uptime'), `up 3 days\n${PROMPT}`];

test.each([
  ['on a line of its own', 'cat /run/secrets/db', ['QXZW\n', PROMPT]],
  ['that runs into the prompt', 'cat /run/secrets/db', ['QXZW', PROMPT]],
  ['that holds the end of a prompt', 'printenv DB_PASSWORD', [`Q$ XZW\n# QX\n${PROMPT}`]],
  ['that wraps', 'base64 -w0 .env', [`${'QXZW'.repeat(40)}${PROMPT}`]],
  ['after a change of folder', 'cd /run/secrets; cat db', ['QXZWops@web1:/run/secrets$ ']],
  ['after the screen is cleared', 'clear; cat ~/.vault-token', [`\x1b[H\x1b[2JQXZW\n${PROMPT}`]],
  ['in a pager', 'less /run/secrets/db', ['\x1b[?1049hQXZW\n(END)', `\x1b[?1049l${PROMPT}`]],
])('a bare secret %s is hidden, and what follows is not', async (_, command, output) => {
  const { seen, record } = await play([PROMPT, ...entering(command), ...output, ...THEN_UPTIME]);
  expect(seen).not.toMatch(/Q[X$]|ZW/);
  expect(seen).toContain('[Output hidden.');
  expect(record).toContain(command);
  expect(record).toContain('$ uptime\nup 3 days');
});

test('a relative path is judged in the folder that the prompt shows', async () => {
  const prompt = 'root@web1:/run/secrets# ';
  expect((await play([prompt, ...entering('cat db'), `QXZW\n${prompt}`])).seen).not.toContain('QXZW');
});

test("a network device's filters are followed", async () => {
  const steps = ['sw1# ', ...entering("sh run | i community | cut -d ' ' -f 3"), 'QXZW\nsw1# '];
  const { seen, record } = await play([...steps, ...entering('show clock'), '03:00\nsw1# '], 'nxos');
  expect(seen).not.toContain('QXZW');
  expect(record).toContain('03:00');
});

test.each([
  ['whole', [...entering('QXZW QXZW'), '[sudo] password for ops: ', '\n']],
  ['before a banner', [...entering('QXZW'), 'Authorised use only\n', "ops@db7's password: ", '\n']],
  ['in part', [{ keys: 'QXZW' }, 'QXZW', 'Password: ', { keys: 'QXZW\r' }, '\n']],
  ['as its prompt is on the way', [{ keys: 'QXZWQX\r' }, 'QXZW[sudo] password for ops: \n']],
])('a password that is typed ahead %s leaves no trace', async (_, steps) => {
  const { seen, record } = await play([PROMPT, ...entering('sudo id'), ...steps, PROMPT, ...THEN_UPTIME]);
  expect(seen).not.toContain('QX');
  expect(record).toMatch(/sudo id\n\[Hidden: it was typed ahead.*password.*:.*up 3 days/is);
});

test('other lines that are typed ahead stay in the record', async () => {
  const { record } = await play([PROMPT, ...entering('cat > notes'), ...entering('call the NOC'), PROMPT]);
  expect(record).toContain('cat > notes\ncall the NOC\n');
});
