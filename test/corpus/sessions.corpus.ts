import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { scriptedSession } from '../platforms/support';

const folder = join(process.env.NOCTURNE_CORPUS, 'sessions');
const recordings = readdirSync(folder).map((name) => [
  name,
  JSON.parse(readFileSync(join(folder, name), 'utf8')),
]);
const SPLITS = [
  [Infinity],
  [1],
  ...fc.sample(fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 }), { seed: 7, numRuns: 18 }),
];
/** For the recordings that were saved without prompts. */
const MISSING_PROMPT = { junos: 'admin@r1> ', routeros: '[admin@r1] > ' };

function rows(text) {
  return stripVTControlCharacters(text)
    .replaceAll('\r', '')
    .split('\n')
    .map((row) => row.trimEnd());
}

/** Worked out from the whole recorded reply, with none of the terminal's code. */
function expected(command, reply) {
  const body = rows(reply).slice(0, -1);
  if (body[0] === command) body.shift();
  if (body.at(-1) === '[edit]') body.pop();
  return body.join('\n').replace(/^\n+/, '').trimEnd();
}

/** A device that gives the recorded replies, each in its recorded turn or, for set-up commands, at any time. */
function replay(recording) {
  const recorded = rows(recording.greeting).findLast(Boolean) ?? '';
  const hasPrompts = /[>#]$/.test(recorded);
  let prompt = hasPrompts ? recorded : MISSING_PROMPT[recording.platform];
  const greeting = hasPrompts ? recording.greeting : `${recording.greeting}\r\n${prompt}`;
  const steps = recording.steps
    .filter(({ send }, index) => !(/^(exit|quit)\n/.test(send) && index === recording.steps.length - 1))
    .map(({ send, output }) => ({
      command: send.trim(),
      reply: hasPrompts ? output : `${send}${output}\n${prompt}`,
    }));
  const cursor = { next: [] };
  const answer = (line) => {
    const due = cursor.next[0]?.command === line ? cursor.next.shift() : undefined;
    const step = due ?? steps.find(({ command }) => command === line && line !== '');
    if (!step) return `${line}\r\n${prompt}`;
    const last = rows(step.reply).at(-1);
    if (/[>#]$/.test(last)) prompt = last;
    return step.reply;
  };
  // The recordings of pagers stop at the pager.
  const replies = new Proxy(
    {},
    {
      get: (_, line: string) =>
        line === ' ' ? `\r${' '.repeat(20)}\rthe rest\r\n${prompt}` : () => answer(line),
    },
  );
  return { steps, cursor, script: { greeting, prompt, replies } };
}

async function play(recording, sizes) {
  const { steps, cursor, script } = replay(recording);
  const access = { enablePassword: '__AUTH_SECONDARY__' };
  const platform = recording.platform === 'linux' ? null : recording.platform;
  const { terminal, run } = await scriptedSession(platform, { ...script, sizes }, access);
  expect(terminal.platform).toBe(recording.platform);
  if (platform === null) return;

  const left = steps.filter(({ command }) => !['enable', access.enablePassword].includes(command));
  // The replay is past enable by now, so its first reply must end in that prompt.
  if (left.length < steps.length) left[0].reply = left[0].reply.replace(/>$/, '#');
  while (left.length > 0) {
    // A question and its answer, or a visit to configuration mode, is one command.
    const length = left.findIndex(({ reply }) => !/(\[confirm\]|\[n\]|\)#|\[edit\]\n.*#) ?$/.test(reply)) + 1;
    const group = left.splice(0, length);
    cursor.next = [...group];
    const [first] = group;
    const asks = /\] ?$/.test(first.reply);
    const result = await run(
      group.map(({ command }, index) => (asks && index ? `@answer ${command}` : command)).join('\n'),
    );
    const failing = group.findIndex(({ reply }) => reply.includes('% Invalid'));
    if (first.command === 'start shell') return expect(result.output).toContain('left its command line');
    if (group.length === 1) {
      const more = /more.{0,5}$/i.test(first.reply)
        ? rows(first.reply).slice(0, -1).join('\n').replace(/^\n+/, '')
        : undefined;
      expect(result.output).toBe(more ? `${more}\nthe rest` : expected(first.command, first.reply));
    }
    for (const { command, reply } of group) expect(result.output).toContain(expected(command, reply));
    expect(result.ok).toBe(failing === -1);
  }
  await terminal.ping(new AbortController().signal);
}

test.each(recordings)('%s gives clean output, however it is split', async (_, recording) => {
  await Promise.all(SPLITS.map((sizes) => play(recording, sizes)));
});
