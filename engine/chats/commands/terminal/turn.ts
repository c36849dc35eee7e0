import { setTimeout as sleep } from 'node:timers/promises';
import type { RunJson } from '../../../../cli/views/run';
import { RequestPrompter } from './requests';
import type { ChatSession } from './session';
import { Transcript } from './transcript';

const REJOIN_AFTER_MS = 500;

export const EXIT_CODES = { answered: 0, failed: 1, declined: 2, interrupted: 130 };
export type TurnOutcome = keyof typeof EXIT_CODES;

export function send(session: ChatSession, message: string): Promise<TurnOutcome> {
  const sent = session.client.call('send-message', { id: session.chatId, message });
  return followTurn(
    session,
    sent.then(({ runId }) => runId),
  );
}

/** Shows a turn until it ends. Ctrl-C stops it; a second one gives up waiting for that. */
export async function followTurn(
  session: ChatSession,
  starting: number | Promise<number>,
): Promise<TurnOutcome> {
  const { client, screen } = session;
  const transcript = new Transcript(screen);
  const [stopped, abandoned] = [new AbortController(), new AbortController()];
  const onInterrupt = (): void => (stopped.signal.aborted ? abandoned : stopped).abort();
  process.on('SIGINT', onInterrupt);
  screen.busy('Thinking');
  try {
    const runId = await starting;
    const requests = new RequestPrompter(session, runId);
    const run = await watch(session, runId, transcript, stopped.signal, requests).catch(async (error) => {
      if (!stopped.signal.aborted) throw error;
      screen.busy('Stopping');
      await client.call('stop-chat', { id: session.chatId }, { signal: abandoned.signal });
      // A change may already have been sent, so its outcome must be shown.
      return watch(session, runId, transcript, abandoned.signal);
    });
    if (run.state === 'failed') screen.say(`Failed: ${run.explanation}`, 'red');
    else if (run.explanation && run.explanation !== transcript.lastReply)
      screen.say(run.explanation, 'yellow');
    if (run.uncited) screen.brief('This answer cites no evidence.', 'yellow');

    if (stopped.signal.aborted) return 'interrupted';
    if (run.state === 'failed' || transcript.hasUnknownOutcome) return 'failed';
    if (requests.declined) return 'declined';
    return run.state === 'completed' ? 'answered' : 'failed';
  } catch (error) {
    if (!abandoned.signal.aborted) throw error;
    screen.say('The server has not said that it stopped. The turn may still be going on.', 'red');
    return 'interrupted';
  } finally {
    process.off('SIGINT', onInterrupt);
    screen.preview('');
    screen.idle();
  }
}

async function watch(
  { client, screen }: ChatSession,
  runId: number,
  transcript: Transcript,
  signal: AbortSignal,
  requests?: RequestPrompter,
): Promise<RunJson> {
  let state: RunJson | undefined;
  for (;;) {
    for await (const { event, data } of client.events('follow-run', { id: runId }, { signal })) {
      if (event === 'end') return data;
      if (event === 'text') transcript.addText(data.offset, data.text);
      if (event === 'step') transcript.addStep(data);
      if (event === 'state') {
        if (data.retrying && !state?.retrying)
          screen.brief(`Waiting for the provider: ${data.retrying}`, 'yellow');
        state = data;
        await requests?.attend(data, signal);
      }
      if (event !== 'text') screen.busy(`${activityOf(state) ?? transcript.activity}  (Ctrl-C stops)`);
    }
    await sleep(REJOIN_AFTER_MS, undefined, { signal });
  }
}

function activityOf(run?: RunJson): string | undefined {
  if (run?.approvalIds.length) return `Waiting for approval ${run.approvalIds.join(', ')}`;
  if (run?.retrying) return 'Waiting for the provider';
  if (run?.waitReason) return 'Queued behind other work';
  return undefined;
}
