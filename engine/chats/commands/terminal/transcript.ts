import { escapeForTerminal } from '../../../../cli/client';
import { describeCall } from '../../../../cli/views/approval';
import { type CallJson, callOutcome, type StepJson } from '../../../../cli/views/run';
import { escapeCommand } from '../../../../core/common/escape';
import { startOfLastBlock } from './markdown';
import type { ChatScreen } from './screen';

/** Prints one turn. Steps arrive again whenever they change, and after a reconnect, but are shown once. */
export class Transcript {
  lastReply = '';
  private readonly calls = new Map<number, CallJson>();
  private next = 0;
  private draft = '';
  private printed = '';

  constructor(private readonly screen: ChatScreen) {}

  get activity(): string {
    const open = [...this.calls.values()].find(({ status }) => status === 'open');
    if (open?.running) {
      const lastLine = escapeForTerminal(open.running.output.split(/[\r\n]/).at(-1) ?? '');
      return `Still running on ${open.running.nodeName}: ${lastLine || label(open)}`;
    }
    return open ? label(open) : 'Thinking';
  }

  get hasUnknownOutcome(): boolean {
    return [...this.calls.values()].some(({ status }) => status === 'unknown');
  }

  addText(offset: number, text: string): void {
    this.draft = this.draft.slice(0, offset) + text;
    // A draft can be withdrawn, which a file or a pipe could not take back. An empty one may be about to be stored.
    if (!process.stdout.isTTY || this.draft === '') return;
    const rest = this.unprinted(this.draft);
    const finished = rest.slice(0, startOfLastBlock(rest));
    this.screen.reply(finished);
    this.printed += finished;
    this.screen.preview(rest.slice(finished.length));
  }

  addStep({ position, kind, text, calls }: StepJson): void {
    if (position >= this.next) {
      this.screen.preview('');
      if (kind === 'reply') {
        this.screen.reply(this.unprinted(text));
        this.lastReply = text.trim();
      }
      if (kind === 'compaction') this.screen.say('The older part of this chat was summarised.', 'dim');
      this.next = position + 1;
      this.draft = '';
      this.printed = '';
    }
    for (const call of calls) {
      if (call.status !== 'open' && call.status !== this.calls.get(call.id)?.status) this.showOutcome(call);
      this.calls.set(call.id, call);
    }
  }

  private unprinted(text: string): string {
    const whole = escapeForTerminal(text.replaceAll('\r\n', '\n')).trimStart();
    if (!whole.startsWith(this.printed)) {
      this.screen.say('That reply broke off. Disregard it.', 'yellow');
      this.printed = '';
    }
    return whole.slice(this.printed.length);
  }

  private showOutcome(call: CallJson): void {
    const { status, result, suspect } = call;
    if (status === 'done') this.screen.brief(`✓ ${label(call)}`, 'dim');
    else this.screen.brief(`✗ ${status}: ${label(call)}`, 'yellow');

    if (status === 'unknown') this.screen.say(callOutcome(call), 'red');
    else if (status !== 'done' && result) this.screen.brief(`  ${result}`, 'dim');
    if (suspect) this.screen.brief(`! ${suspect}`, 'yellow');
  }
}

function label(call: CallJson): string {
  const { node, command } = call.arguments;
  if (node === undefined || typeof command !== 'string') return describeCall(call);
  return `${node}: ${escapeCommand(command)}`;
}
