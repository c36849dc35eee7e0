import { createInterface, emitKeypressEvents, type Key, type ReadLineOptions } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { HISTORY_SIZE, readInputHistory } from './input-history';

/** Longer than the gap between the keys of someone who is typing, or holding one down. */
const QUIET_MS = 600;
const MARK_PASTES = '\x1b[?2004h';
const STOP_MARKING_PASTES = '\x1b[?2004l';

/** Holds the terminal in raw mode throughout, so that no key waits unseen for a prompt that is yet to come. */
export class Keyboard {
  private prompting = false;
  private pasting = false;
  private lastKeyAt = 0;
  private typedAhead = '';

  constructor(private readonly marksPastes: boolean) {
    emitKeypressEvents(process.stdin);
    process.stdin.on('keypress', this.onKey).setRawMode(true).resume();
    if (marksPastes) process.stderr.write(MARK_PASTES);
  }

  close(): void {
    if (this.marksPastes) process.stderr.write(STOP_MARKING_PASTES);
    process.stdin.off('keypress', this.onKey).setRawMode(false).pause();
  }

  /** It starts with what was typed while the assistant worked. Ctrl-C gives '' and Ctrl-D undefined. */
  message(prompt: string, commands: string[]): Promise<string | undefined> {
    const completer = (line: string): [string[], string] => [
      commands.filter((command) => line !== '' && command.startsWith(line)),
      line,
    ];
    const start = this.typedAhead;
    this.typedAhead = '';
    return this.read({ prompt, completer, history: readInputHistory(), historySize: HISTORY_SIZE }, start);
  }

  /** Only keys pressed after a pause, with the question on the screen, count. Ctrl-C and Ctrl-D stop the turn. */
  async answer(prompt: string, signal: AbortSignal): Promise<string> {
    this.lastKeyAt = performance.now();
    while (this.pasting || performance.now() - this.lastKeyAt < QUIET_MS)
      await sleep(50, undefined, { signal });
    const line = await this.read({ prompt, signal, historySize: 0 }, '', this.interrupt);
    if (line === undefined && !signal.aborted) this.interrupt();
    signal.throwIfAborted();
    return (line ?? '').trim();
  }

  private async read(
    options: Partial<ReadLineOptions>,
    start: string,
    onCtrlC?: () => void,
  ): Promise<string | undefined> {
    const editor = createInterface({
      ...options,
      input: process.stdin,
      output: process.stderr,
      terminal: true,
    });
    const lines: string[] = [];
    this.prompting = true;
    const text = await new Promise<string | undefined>((resolve) => {
      editor.on('line', (line) => {
        lines.push(line);
        // Lines that arrive together were pasted, and are one message.
        if (!this.pasting) setImmediate(() => resolve([...lines, editor.line].join('\n').trimEnd()));
      });
      editor.on('SIGINT', () => {
        resolve('');
        onCtrlC?.();
      });
      // Readline pauses itself after Ctrl-Z.
      editor.on('SIGCONT', () => editor.resume());
      editor.on('close', () => resolve(undefined));
      editor.prompt();
      editor.write(start);
    });
    if (lines.length === 0 || editor.line) process.stderr.write('\n');
    editor.close();
    this.prompting = false;
    process.stdin.setRawMode(true).resume();
    return text;
  }

  /** In raw mode the terminal sends no signal for Ctrl-C. Outside a turn nothing listens, and it ends the chat. */
  private readonly interrupt = (): void => {
    if (process.emit('SIGINT', 'SIGINT')) return;
    this.close();
    process.kill(process.pid, 'SIGINT');
  };

  private readonly onKey = (character: string | undefined, { name, ctrl }: Key): void => {
    this.lastKeyAt = performance.now();
    const isCtrlC = ctrl && name === 'c';
    if (name === 'paste-start') this.pasting = true;
    if (name === 'paste-end' || isCtrlC) this.pasting = false;
    if (this.prompting) return;

    if (isCtrlC) this.interrupt();
    else if (name === 'backspace') this.typedAhead = this.typedAhead.replace(/.$/u, '');
    else this.typedAhead += (character ?? '').replace(/[\r\n\t]/g, ' ').replace(/\p{Cc}/gu, '');
  };
}
