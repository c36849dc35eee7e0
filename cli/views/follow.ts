import { ApiError, type EventOf } from '../../client';
import { type ApiClient, escapeForTerminal, print } from '../client';
import type { OutputOptions } from '../client/output';
import { describeApproval, describeQuestion, howToDecide } from './approval';
import {
  type CallJson,
  callHeading,
  callOutcome,
  formatRun,
  QUOTE,
  quoted,
  type RunJson,
  type StepJson,
  stepHeading,
  stillRunning,
} from './run';

/** Prints a run as it happens, until it ends. The exit code says whether it completed. */
export async function printRunProgress(
  client: ApiClient,
  { json }: OutputOptions,
  runId: number | string,
): Promise<void> {
  const narrator = new Narrator(client);
  for await (const message of client.events('follow-run', { id: runId })) {
    const { event, data } = message;
    if (json) print(JSON.stringify({ event, data }));
    else await narrator.tell(message);
    if (event === 'end') {
      if (data.state !== 'completed') process.exitCode = 1;
      return;
    }
  }
  throw new Error(`The server closed the stream of run ${runId} before the run ended`);
}

/** Both texts are the end of one growing output, so the later one begins somewhere in the earlier. */
function addedTo(earlier: string, later: string): string {
  let start = 0;
  while (!later.startsWith(earlier.slice(start))) start++;
  return later.slice(earlier.length - start).replace(/^\n/, '');
}

/** Steps arrive again whenever they change, and after a reconnect, so it remembers what it has said. */
class Narrator {
  private readonly said = new Set<string>();
  private readonly outputs = new Map<string, string>();
  private streamed = '';
  private run?: RunJson;

  constructor(private readonly client: ApiClient) {}

  async tell({ event, data }: EventOf<'follow-run'>): Promise<void> {
    if (event === 'text') {
      const { offset, text } = data;
      return this.stream(this.streamed.slice(0, offset) + text);
    }
    if (event === 'step') this.tellStep(data);
    if (event === 'state') this.tellState(data);
    if (event === 'end') return this.say('end', `\n${formatRun(data)}`);
    if (this.run?.state === 'waiting') await this.tellWhatItWaitsFor(this.run);
  }

  private tellStep(step: StepJson): void {
    const key = `step ${step.position}`;
    if (!this.said.has(key)) {
      if (step.kind === 'reply') this.stream(step.text);
      else this.say(key, `${stepHeading(step)}\n${quoted(step.text.trimEnd())}`);
      this.endStream();
      this.said.add(key);
    }
    for (const call of step.calls) {
      this.say(`call ${call.id}`, callHeading(call));
      if (call.running) this.tellProgress(call.id, call.running);
      if (call.status !== 'open') this.say(`call ${call.id} ${call.status}`, callOutcome(call));
    }
  }

  /** Prints the lines that a long write has added. */
  private tellProgress(callId: number, running: NonNullable<CallJson['running']>): void {
    const key = `call ${callId} on ${running.nodeName}`;
    this.say(key, stillRunning(callId, running));
    const added = addedTo(this.outputs.get(key) ?? '', running.output);
    if (added) print(quoted(added));
    this.outputs.set(key, running.output);
  }

  private tellState(run: RunJson): void {
    this.run = run;
    if (run.waitReason) this.say(run.waitReason, `Run ${run.id} is queued.\n${quoted(run.waitReason)}`);
  }

  private async tellWhatItWaitsFor({ approvalIds, questionIds }: RunJson): Promise<void> {
    for (const approvalId of approvalIds) {
      const approval = await this.client.call('get-approval', { id: approvalId });
      const text = `\nWaiting for approval.\n${describeApproval(approval)}\n\n${howToDecide(approval)}\n`;
      this.say(`approval ${approval.id}`, text);
    }
    const questions = await this.client
      .list('list-questions', { state: 'pending' })
      .catch((error: unknown) => {
        // An approver may watch a run without the right to use the assistant.
        if (error instanceof ApiError && error.status === 403) return [];
        throw error;
      });
    for (const question of questions.filter(({ id }) => questionIds.includes(id))) {
      this.say(`question ${question.id}`, `\nWaiting for an answer.\n${describeQuestion(question)}\n`);
    }
  }

  /** Shows what `text` adds to the reply so far. A reply that was tried again starts afresh. */
  private stream(text: string): void {
    if (!text.startsWith(this.streamed)) this.endStream();
    if (text && !this.streamed) process.stdout.write(`${stepHeading({ kind: 'reply' })}\n${QUOTE}`);
    process.stdout.write(escapeForTerminal(text.slice(this.streamed.length)).replaceAll('\n', `\n${QUOTE}`));
    this.streamed = text;
  }

  private endStream(): void {
    if (this.streamed) process.stdout.write('\n');
    this.streamed = '';
  }

  private say(key: string, text: string): void {
    if (this.said.has(key)) return;
    this.said.add(key);
    this.endStream();
    print(text);
  }
}
