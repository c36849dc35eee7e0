import type { ClientChannel } from 'ssh2';
import { unlessAborted } from '../../core/common/waiting';
import type { Shell, Size } from '../../core/devices/ssh/shell';
import type { Platform } from '../../core/platforms';
import type { Services } from '../../engine/gate/operation';
import { Assistance } from './assist';
import type { TerminalClient, TerminalListener } from './client';
import { Pane } from './pane';
import { Recorder } from './recorder';
import { type Redact, redactRows } from './redacted';
import { takeRequests, topicOf } from './requests';
import { recordFocus } from './terminals';
import { type Watched, watchIdleness } from './watch';

const PIECE_BYTES = 16 * 1024;
const STANDING_MS = 150;
const SAVE_MS = 2000;
const ENTER = 0x0d;

interface Parts {
  pane: Pane;
  recorder: Recorder;
  redact: Redact;
}

/** Joins a client to a pty, until the node ends the session or `terminal.signal` aborts. */
export async function relay(
  services: Services,
  terminal: Watched & { platform: Platform | null; size: Size },
  client: TerminalClient,
  { channel }: Shell,
): Promise<void> {
  const { db, bus } = services;
  const { id, platform, size, signal, tell, close } = terminal;
  const redact: Redact = (text) => services.redact(pane.hideSecrets(text), platform ?? undefined);
  const stream = await services.redactionStream(platform ?? undefined);
  const stillThere = await watchIdleness(services, terminal);

  const soon = [
    throttled(STANDING_MS, () => assistance.publishStanding(), terminal),
    throttled(SAVE_MS, () => recorder.save(), terminal),
  ];
  const pane: Pane = new Pane(channel, platform, size, () => {
    for (const schedule of soon) schedule();
  });
  const recorder: Recorder = new Recorder(db, id, pane, stream, redact);
  const assistance: Assistance = new Assistance({ id, db, pane, redact, signal, tell });
  const serveRequests = async (): Promise<void> => {
    const taken = await takeRequests(db, id);
    await Promise.all(taken.map(({ id: requestId, request }) => assistance.serve(requestId, request)));
  };
  const serving = new Set<Promise<void>>();
  const unsubscribe = bus.subscribe(topicOf(id), () => {
    const served: Promise<void> = serveRequests()
      .catch(close)
      .finally(() => serving.delete(served));
    serving.add(served);
  });

  const parts = { pane, recorder, redact };
  client.listener = listenerFor(services, terminal, parts, stillThere);
  tell({ type: 'opened', id });
  await pump(channel, client, parts, signal).catch(close);

  close(undefined);
  client.listener = undefined;
  unsubscribe();
  await Promise.all(serving);
  await recorder.end().finally(() => pane.mirror.dispose());
}

/** Reads no faster than the browser draws and Postgres records. SSH flow control then slows the node down. */
async function pump(
  channel: ClientChannel,
  client: TerminalClient,
  parts: Parts,
  signal: AbortSignal,
): Promise<void> {
  const chunks: AsyncIterator<Buffer> = channel.iterator({ destroyOnReturn: false });
  for (;;) {
    const { done, value } = await unlessAborted(chunks.next(), signal);
    if (done) return;
    for (let start = 0; start < value.length; start += PIECE_BYTES) {
      const piece = value.subarray(start, start + PIECE_BYTES);
      await parts.pane.draw(piece);
      await parts.recorder.keepUp();
      await client.show(piece, signal);
    }
  }
}

function listenerFor(
  { db }: Services,
  { id, tell, close }: Watched,
  { pane, recorder, redact }: Parts,
  stillThere: () => void,
): TerminalListener {
  const quote = async (first: number, last: number): Promise<void> => {
    const { cursorRow } = pane.mirror;
    tell({
      type: 'quote',
      text: await redactRows(pane.mirror.lines(), cursorRow + first, cursorRow + last, redact),
    });
  };
  return {
    keys(keys) {
      stillThere();
      if (keys.includes(ENTER)) recorder.keepFullScreen();
      pane.press(keys);
    },
    message(message) {
      if (message.type === 'resize') pane.resize(message);
      else if (message.type === 'focus') recordFocus(db, id).catch(close);
      else quote(message.first, message.last).catch(close);
    },
  };
}

/** Returns a function that runs `work` after a delay, once for all calls made during that delay. */
function throttled(delayMs: number, work: () => Promise<void>, { signal, close }: Watched): () => void {
  let timer: NodeJS.Timeout | undefined;
  signal.addEventListener('abort', () => clearTimeout(timer));
  return () => {
    if (signal.aborted) return;
    timer ??= setTimeout(() => {
      timer = undefined;
      work().catch(close);
    }, delayMs);
  };
}
