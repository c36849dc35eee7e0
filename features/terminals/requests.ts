/**
 * A function in any worker reaches the API process that holds a terminal through a row and a notification on the bus.
 */
import { Refusal } from '../../core/common/errors';
import { withDeadline } from '../../core/common/waiting';
import { type Bus, publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import type { Mark } from './protocol';

const TAKE_MS = 10_000;
const ANSWER_MS = 15_000;

export interface TypeRequest {
  kind: 'type';
  lines: string[];
  /** The terminal state (`positionKey`) in which the gate allowed the lines to be typed. */
  place: string;
  timeoutMs: number;
}

export type TerminalRequest =
  | TypeRequest
  | { kind: 'read'; lines: number; skip: number }
  | { kind: 'highlight'; marks: Mark[] }
  | { kind: 'focus' };

export interface TerminalAnswer {
  /** `unfinished`: a line was entered, and its end was not seen. */
  outcome: 'done' | 'failed' | 'unfinished';
  /** Redacted. */
  text: string;
}

interface Asker {
  db: Db;
  bus: Bus;
}

export const topicOf = (terminalId: number): string => `terminal:${terminalId}`;

/**
 * Throws if the terminal's process took the request but did not answer, because the request may have been carried out.
 */
export async function askHolder(
  asker: Asker,
  terminalId: number,
  request: TerminalRequest,
  signal: AbortSignal,
): Promise<TerminalAnswer> {
  const { db } = asker;
  const { id } = await db.one<{ id: number }>`
    insert into terminal_requests (terminal_id, request) values (${terminalId}, ${json(request)}) returning id`;
  try {
    await publish(db, topicOf(terminalId));
    const early = await awaitAnswer(asker, terminalId, id, withDeadline(signal, TAKE_MS));
    if (early) return early;
    if (await db.run`delete from terminal_requests where id = ${id} and not taken`) {
      return { outcome: 'failed', text: `Terminal ${terminalId} does not answer. Nothing was done in it.` };
    }
    const patienceMs = ANSWER_MS + (request.kind === 'type' ? request.timeoutMs : 0);
    const late = await awaitAnswer(asker, terminalId, id, withDeadline(signal, patienceMs));
    if (late) return late;
    throw new Refusal('unavailable', `Terminal ${terminalId} took the request, and no result came back`);
  } finally {
    await db.run`delete from terminal_requests where id = ${id}`;
  }
}

async function awaitAnswer(
  { db, bus }: Asker,
  terminalId: number,
  requestId: number,
  signal: AbortSignal,
): Promise<TerminalAnswer | undefined> {
  for await (const _change of bus.changes(topicOf(terminalId), signal)) {
    const row = await db.first<{ answer: TerminalAnswer | null; closed: boolean }>`
      select answer, closed_at is not null as closed
      from terminal_requests join terminals on terminals.id = terminal_id where terminal_requests.id = ${requestId}`;
    if (!row || row.answer || row.closed) return row?.answer ?? undefined;
  }
  return undefined;
}

/** Each request is returned once, and never after its sender has given up on it or may have died. */
export function takeRequests(
  db: Db,
  terminalId: number,
): Promise<{ id: number; request: TerminalRequest }[]> {
  return db.all`
    with taken as (
      update terminal_requests set taken = true
      where terminal_id = ${terminalId} and not taken and created_at > now() - make_interval(secs => ${TAKE_MS / 1000})
      returning id, request)
    select * from taken order by id`;
}

export async function isStillAsked(db: Db, requestId: number): Promise<boolean> {
  return (await db.run`select from terminal_requests where id = ${requestId}`) === 1;
}

export async function answerRequest(
  db: Db,
  terminalId: number,
  requestId: number,
  answer: TerminalAnswer,
): Promise<void> {
  await db.run`update terminal_requests set answer = ${json(answer)} where id = ${requestId}`;
  await publish(db, topicOf(terminalId));
}
