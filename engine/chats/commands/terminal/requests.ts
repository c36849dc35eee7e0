import { formatDetails } from '../../../../cli/client';
import { type ApprovalJson, describeApproval, type QuestionJson } from '../../../../cli/views/approval';
import { timeLeft } from '../../../../cli/views/common';
import type { RunJson } from '../../../../cli/views/run';
import { messageOf } from '../../../../core/common/errors';
import type { ChatSession } from './session';

const CHECK_EVERY_MS = 1000;
const UNATTENDED = 'Nobody is there to approve it: the chat was started with a single message.';

type Ask = (prompt: string) => Promise<string>;

/** Puts a turn's approvals and questions to the user, or declines them when there is none. */
export class RequestPrompter {
  declined = false;
  /** Those that were decided here or left to others. Some stay pending, and are not asked again. */
  private readonly dealtWith = new Set<number>();

  constructor(
    private readonly session: ChatSession,
    private readonly runId: number,
  ) {}

  async attend({ approvalIds, questionIds }: RunJson, stopped: AbortSignal): Promise<void> {
    const { client } = this.session;
    const newApprovals = approvalIds.filter((id) => !this.dealtWith.has(id));
    const approvals = await Promise.all(newApprovals.map((id) => client.call('get-approval', { id })));
    await this.attendApprovals(
      approvals.filter(({ state }) => state === 'pending'),
      stopped,
    );

    if (questionIds.length === 0) return;
    const pending = await client.list('list-questions', { state: 'pending' });
    for (const question of pending.filter(({ id }) => questionIds.includes(id)).reverse())
      await this.attendQuestion(question, stopped);
  }

  private async attendApprovals(approvals: ApprovalJson[], stopped: AbortSignal): Promise<void> {
    const { client, screen, keyboard } = this.session;
    for (const approval of approvals) {
      screen.idle();
      // What this run said and looked at is on the screen, and would only push the command off it.
      const shown = approval.runId === this.runId ? { ...approval, rationale: null, evidence: [] } : approval;
      screen.say(`\n${describeApproval(shown)}`, 'yellow');
      if (approval.policy?.barred) screen.say(approval.policy.barred, 'red');
    }
    if (approvals.length > 0) screen.say('');
    for (const [index, { id }] of approvals.entries()) {
      if (this.dealtWith.has(id)) continue;
      this.dealtWith.add(id);
      const isOpen = (run: RunJson): boolean => run.approvalIds.includes(id);
      if (keyboard) {
        await this.untilSettled(isOpen, stopped, (ask) => this.decide(approvals.slice(index), ask));
      } else if (isOpen(await this.run())) {
        this.declined = true;
        await client.call('reject-call', { id, reason: UNATTENDED });
        this.skipRestOfReply(approvals.slice(index));
      }
    }
  }

  /** Decides the first of these, or all of them. Returns false to be asked again. */
  private async decide(shown: ApprovalJson[], ask: Ask): Promise<boolean> {
    const { client, screen } = this.session;
    const id = shown[0]?.id ?? 0;
    const all = shown.length > 1 ? `[all] ${shown.length}, ` : '';
    const answer = await ask(`Approve ${id}? [y]es, ${all}[n]o and a reason, [w]ait for someone else: `);

    const [, rejects, reason] = /^(n|no|r|reject)(?:[\s,:]+(.*))?$/is.exec(answer) ?? [];
    if (rejects) {
      await client.call('reject-call', { id, reason });
      this.skipRestOfReply(shown);
      return true;
    }
    if (/^(w|wait)$/i.test(answer)) return true;
    // In nxai `a` approves one call, so it must not approve them all here.
    const approvesAll = /^all$/i.test(answer);
    if (!approvesAll && !/^(y|yes|a|approve)$/i.test(answer)) return false;

    const chosen = approvesAll ? shown : shown.slice(0, 1);
    const needsTicket = chosen.some(({ policy, ticket }) => policy?.needsTicket && !ticket);
    const ticket = needsTicket ? await ask('Ticket: ') : undefined;
    if (ticket === '') return false;
    await client.call('approve-calls', { ids: chosen.map((approval) => approval.id), ticket });
    if (chosen.some(({ policy, firstApprover }) => policy?.needsSecondApprover && !firstApprover))
      screen.say('The change policy asks for a second approver.');
    for (const approval of chosen) this.dealtWith.add(approval.id);
    return true;
  }

  /** A rejection skips the calls after it, but the server takes a moment to withdraw their approvals. */
  private skipRestOfReply(fromRejected: ApprovalJson[]): void {
    for (const { id, runId } of fromRejected) if (runId === fromRejected[0]?.runId) this.dealtWith.add(id);
  }

  private async attendQuestion(question: QuestionJson, stopped: AbortSignal): Promise<void> {
    const { client, screen, keyboard } = this.session;
    const { id, type, options } = question;

    screen.idle();
    screen.say(`\n${describeQuestion(question)}\n`, 'cyan');
    if (!keyboard) {
      this.declined = true;
      await client.call('answer-question', { id, answer: type === 'confirmation' ? 'no' : null });
      return;
    }
    const prompt = { confirmation: '[y]es or [n]o: ', choice: `1 to ${options.length}: `, text: 'Answer: ' };
    const isOpen = (run: RunJson): boolean => run.questionIds.includes(id);
    await this.untilSettled(isOpen, stopped, async (ask) => {
      const answer = answerTo(question, await ask(prompt[type]));
      if (answer) await client.call('answer-question', { id, answer });
      return Boolean(answer);
    });
  }

  /** Repeats `attempt` until it succeeds, or the request expires or is settled somewhere else. */
  private async untilSettled(
    isOpen: (run: RunJson) => boolean,
    stopped: AbortSignal,
    attempt: (ask: Ask) => Promise<boolean>,
  ): Promise<void> {
    const { screen, keyboard } = this.session;
    const settled = new AbortController();
    const signal = AbortSignal.any([stopped, settled.signal]);
    // A server that is restarting still holds the request.
    const check = (): Promise<void> =>
      this.run().then(
        (run) => (isOpen(run) ? undefined : settled.abort()),
        () => {},
      );
    await check();
    const timer = setInterval(check, CHECK_EVERY_MS);
    while (keyboard && !signal.aborted) {
      try {
        if (await attempt((prompt) => keyboard.answer(screen.styled('bold', prompt), signal))) break;
      } catch (error) {
        if (!signal.aborted) screen.say(messageOf(error), 'red');
        else if (!stopped.aborted) screen.say('It has expired, or was settled elsewhere.', 'dim');
      }
    }
    clearInterval(timer);
    stopped.throwIfAborted();
  }

  private run(): Promise<RunJson> {
    return this.session.client.call('get-run', { id: this.runId });
  }
}

function describeQuestion(question: QuestionJson): string {
  const { type, text, options, expiresAt } = question;
  const choices = type === 'choice' ? options.map((option, index) => `${index + 1}. ${option}`) : [];
  return formatDetails(question, [
    ['Question', () => [text, ...choices].join('\n')],
    ['Time left', () => timeLeft(expiresAt)],
  ]);
}

function answerTo({ type, options }: QuestionJson, typed: string): string | undefined {
  if (type === 'text') return typed;
  if (type === 'choice' && /^\d+$/.test(typed)) return options[Number(typed) - 1];
  const spellings = (option: string): unknown[] => (type === 'choice' ? [option] : [option, option[0]]);
  return options.find((option) => spellings(option.toLowerCase()).includes(typed.toLowerCase()));
}
