import { LRUCache } from 'lru-cache';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { json, type Sql, sql } from '../../core/store/sql';
import type { CallStatus } from '../gate/calls';
import type { Effect } from '../gate/operation';
import type { ModelReply, RequestedCall } from '../providers/types';
import { lineageOf } from './lineage';
import type { Report } from './report';

export interface StepCall {
  id: number;
  name: string;
  arguments: Record<string, unknown>;
  status: CallStatus;
  effect: Effect | null;
  result: string | null;
  durationMs: number;
  /** Equal for equal calls that gave equal results. */
  digest: string | null;
  suspect: string | null;
  /** What a person answered, if the call was a question. */
  answer: string | null;
}

/** What a model concluded, in plain text or with finish-iteration. */
export interface Answer {
  explanation: string;
  report?: Report;
}

/** From here on the model is sent `summary`, then the steps from `keepFrom`, with older texts cut to `maxLength`. */
export interface Compaction {
  kind: 'compaction';
  summary: string;
  /** The part of the summary that a model wrote. */
  recap?: string;
  /** The context of the dropped prompts, repeated: the time, the subject, attached documents and memories. */
  context?: string;
  keepFrom: number;
  maxLength: number;
  /** The tokens that a request had to fit, which may be fewer than the provider claims. */
  limit: number;
}

/**
 * A notice is a message from Nocturne to the model. `newPreamble` marks where the system prompt or the
 * functions change between two runs of one transcript. A notice that asks for citations keeps the uncited
 * `answer`. The calls of a reply, and those that make up a prompt's briefing, are stored in their own table.
 */
export type StepBody =
  | {
      kind: 'prompt' | 'notice';
      text: string;
      context?: string;
      /** The part of `context` that is neither documents nor memories. */
      situation?: string;
      newPreamble?: boolean;
      answer?: Answer;
    }
  | ({ kind: 'reply'; durationMs: number } & Omit<ModelReply, 'calls'>)
  | Compaction;

/**
 * The provider name on replies that Nocturne wrote itself. A real provider's name cannot contain a bracket.
 */
export const SYSTEM_AUTHOR = '[nocturne]';

export type Step = StepBody & { runId: number; position: number; calls: StepCall[] };
export type Reply = Extract<Step, { kind: 'reply' }>;

/** The first insert at a position wins. Returns whether this one did. */
export async function appendStep(tx: Db, runId: number, position: number, body: StepBody): Promise<boolean> {
  const inserted = await tx.prepared.run`
    insert into steps (run_id, position, body) values (${runId}, ${position}, ${json(body)}) on conflict do nothing`;
  await publish(tx, `run:${runId}`);
  return inserted === 1;
}

export async function insertCall(
  tx: Db,
  runId: number,
  position: number,
  call: RequestedCall,
): Promise<number> {
  const { id } = await tx.prepared.one<{ id: number }>`
    insert into calls (run_id, position, name, arguments) values (${runId}, ${position}, ${call.name}, ${json(call.arguments)})
    returning id`;
  return id;
}

export function nextPosition(steps: Step[]): number {
  return (steps.at(-1)?.position ?? -1) + 1;
}

async function selectSteps(db: Db, condition: Sql): Promise<Step[]> {
  const rows = await db.all<{ runId: number; position: number; body: StepBody; calls: StepCall[] }>`
    select run_id, position, body, to_json(array(
      select json_build_object('id', id, 'name', name, 'arguments', arguments, 'status', status, 'effect', effect,
        'result', result, 'suspect', suspect, 'durationMs', duration_ms, 'digest', md5(name || arguments::text || coalesce(output, result)),
        'answer', (select answer from questions where call_id = calls.id))
      from calls where calls.run_id = steps.run_id and calls.position = steps.position order by id
    )) as calls
    from steps where ${condition} order by run_id, position`;
  return rows.map(({ body, ...step }) => ({ ...body, ...step }));
}

/**
 * Caches transcripts and fetches only their new steps, so that a step costs the same in a run of any length.
 */
export class Transcripts {
  private readonly settled = new LRUCache<number, Step[]>({
    maxSize: 20_000,
    sizeCalculation: (steps) => steps.length + 1,
    ttl: 600_000,
  });

  async load(db: Db, runId: number): Promise<Step[]> {
    const head = this.settled.get(runId) ?? [];
    const last = head.at(-1);
    const steps =
      last?.runId === runId
        ? head.concat(await selectSteps(db.prepared, sql`run_id = ${runId} and position > ${last.position}`))
        : await selectSteps(db, sql`run_id in (${lineageOf(runId)})`);

    // What precedes the model's latest reply is committed and can no longer change.
    const latestReply = steps.findLastIndex(
      (step) => step.kind === 'reply' && step.provider !== SYSTEM_AUTHOR,
    );
    if (latestReply > 0) this.settled.set(runId, steps.slice(0, latestReply));
    return steps;
  }
}
