import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually } from '../../support/eventually';
import { CLI, type Nocturne } from '../../support/nocturne';

/** Runs `nocturne chat` in a folder of its own, in a tmux of its own or from a pipe. */
export function useChatClient(nocturne: Nocturne) {
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-chat-'));
  const base = { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8' };
  const asAdmin = () => ({ NOCTURNE_URL: nocturne.url, NOCTURNE_TOKEN: nocturne.admin.token });
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-u', '-S', join(folder, 'tmux'), ...args], { env: base, encoding: 'utf8' });
  let opened = 0;
  afterAll(() => {
    if (opened > 0) tmux('kill-server');
    rmSync(folder, { recursive: true, force: true });
  });

  function open(args: string[] = [], env: object = asAdmin()) {
    const name = `chat${opened++}`;
    const variables = Object.entries(env).map(([key, value]) => `${key}=${value}`);
    const command = ['env', ...variables, process.execPath, CLI, 'chat', ...args];
    const thenWait = ['sh', '-c', '"$@"; echo "exit $?"; read _', 'sh'];
    tmux('new-session', '-d', '-s', name, '-x', '90', '-y', '24', '-c', folder, ...thenWait, ...command);

    const text = () => tmux('capture-pane', '-p', '-J', '-S', '-', '-t', name).replace(/ +$/gm, '').trimEnd();
    const shows = (wanted: string | RegExp) =>
      eventually(() => {
        expect(text()).toMatch(wanted);
        return text();
      });
    const press = (...keys: string[]) => tmux('send-keys', '-t', name, ...keys);
    async function answer(prompt: RegExp, line: string) {
      await shows(prompt);
      press('-l', line);
      await shows(line);
      const before = text();
      press('Enter');
      await eventually(() => text() !== before);
    }
    return {
      text,
      shows,
      press,
      answer,
      enter: (line: string) => answer(/You>$/, line),
      title: () => tmux('display-message', '-p', '-t', name, '#{pane_title}'),
      paste: (pasted: string) => tmux('set-buffer', pasted, ';', 'paste-buffer', '-p', '-t', name),
    };
  }

  async function pipe(args: string[], input = '', env: object = asAdmin()) {
    const child = spawn(process.execPath, [CLI, 'chat', ...args], { env: { ...base, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
    child.stdin.on('error', () => {}).end(input);
    const [code] = await once(child, 'close');
    return { code, ...output };
  }
  return { folder, open, pipe };
}
