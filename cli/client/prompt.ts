import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';

let pipedLines: string[] | undefined;

/** Asks at the terminal. From a pipe, each answer is the next line. */
export async function promptUser(question: string, { hidden = false } = {}): Promise<string> {
  const answer = process.stdin.isTTY ? await askAtTerminal(question, hidden) : await nextPipedLine();
  if (answer === undefined) throw new Error(`No answer to "${question}"`);
  return answer;
}

/** At a terminal it is typed twice, since a slip cannot be seen. */
export async function askNewPassword(): Promise<string> {
  const password = await promptUser('New password', { hidden: true });
  if (process.stdin.isTTY && password !== (await promptUser('Once more', { hidden: true }))) {
    throw new Error('The passwords differ');
  }
  return password;
}

async function askAtTerminal(question: string, hidden: boolean): Promise<string | undefined> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({
    input: process.stdin,
    output: hidden ? nowhere : process.stderr,
    terminal: true,
  });
  if (hidden) process.stderr.write(`${question}: `);
  const answer = await new Promise<string | undefined>((resolve) => {
    terminal.once('close', () => resolve(undefined)).question(`${question}: `, resolve);
  });
  terminal.close();
  if (hidden) process.stderr.write('\n');
  return answer;
}

async function nextPipedLine(): Promise<string | undefined> {
  pipedLines ??= (await text(process.stdin)).split(/\r?\n/);
  return pipedLines.shift() || undefined;
}
