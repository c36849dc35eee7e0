import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { raiseEvent } from '../../core/estate/events';
import { nodesMentionedIn } from '../../core/estate/mentions';
import { findObject, objectRef, ROOT_ID } from '../../core/estate/objects';
import { loadReadScope } from '../../core/estate/read-scope';
import { SEVERITIES, type Severity, severity } from '../../core/estate/severity';
import { wakePaging } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { assignments, json, type Sql, sql } from '../../core/store/sql';
import type { CallContext, NamedObject } from '../gate/operation';
import { citations, type Evidence, gatherEvidence } from '../loop/evidence';
import { loadRun } from '../loop/runs';

const OBSERVATION_EVENT = 'SYS_AI_OPERATOR_OBSERVATION';

export const newObservation = z.object({
  title: z.string().trim().min(1).max(255),
  severity: severity.describe('normal for a recovery'),
  body: z.string().max(8000).default(''),
  object: objectRef.optional().describe('The node or container that it is about'),
  evidence: citations,
  repeatOf: id.optional().describe('The open observation that this updates, or that has recovered'),
});
type NewObservation = z.output<typeof newObservation>;

interface Report extends Pick<NewObservation, 'severity' | 'title' | 'body'> {
  runId: number;
  evidence: Evidence[];
  guardedBy: number[];
  /** The read scope: the roots of the subtrees that the report's text may quote. */
  sight: number[];
}

interface Finding {
  id: number;
  title: string;
  severity: Severity;
  objectId: number | null;
  recoveredAt: Date | null;
}

/** Creates a finding, or adds to the history of the finding that this report repeats or resolves. */
export async function recordObservation(
  { db, actor, call }: CallContext,
  input: NewObservation,
): Promise<string> {
  const { id: runId, subjectId: operatorId } = await loadRun(db, requireFound(call, 'The run').runId);
  const evidence = await gatherEvidence(db, actor, runId, input.evidence);
  if (evidence.length === 0)
    throw new Refusal(
      'invalid',
      'An observation needs evidence. Cite a call that shows it, or an alarm or event.',
    );

  // What a bound operator says of no particular object is about its container, so that its team can read it.
  const [containerId] = await db.column<
    number | null
  >`select container_id from operators where id = ${operatorId}`;
  const ref = input.object ?? (input.repeatOf ? undefined : containerId);
  const object = ref ? await findObject(db, actor, ref) : undefined;
  const finding =
    (await findRepeated(db, operatorId, input, object)) ??
    (input.severity === 'normal' ? await findRecovered(db, operatorId, input.title, object) : undefined);
  const objectId = finding?.objectId ?? object?.id ?? null;
  const { severity, title, body } = input;
  const guardedBy = [
    objectId ?? containerId ?? ROOT_ID,
    ...(await nodesMentionedIn(db, `${title}\n${body}`)),
  ];
  const sight = await loadReadScope(db, actor.id, runId);
  const report = { runId, severity, title, body, evidence, guardedBy, sight };

  const observationId = finding
    ? await updateFinding(db, finding, report)
    : await insertFinding(db, operatorId, report, object);
  await db.run`
    insert into observation_reports (observation_id, run_id, severity, title, body, evidence)
    values (${observationId}, ${runId}, ${severity}, ${title}, ${body}, ${json(evidence)})`;

  if (severity !== finding?.severity) {
    // Access to an event depends on its one object, so a title that may quote other objects is not its message.
    const isGuarded = (objectId ?? ROOT_ID) === ROOT_ID || sight.every((topId) => topId === objectId);
    const message = isGuarded ? title : `Observation ${observationId}`;
    await raiseEvent(db, {
      name: OBSERVATION_EVENT,
      severity,
      objectId,
      message,
      ...(!isGuarded && { fullMessage: title, fullMessageScope: [...new Set([...sight, ...guardedBy])] }),
      details: { operatorId, observationId },
    });
    if ([severity, finding?.severity].some((level) => level === 'major' || level === 'critical'))
      await wakePaging(db);
  }
  if (finding && isRecovery(finding, report))
    return `Observation ${finding.id} ("${finding.title}") has recovered.`;
  return `${finding ? 'Updated' : 'Recorded'} observation ${observationId}.`;
}

function ownFindings(operatorId: number): Sql {
  return sql`observations where operator_id = ${operatorId} and state <> 'dismissed'`;
}

/** The findings of a deleted node have no object id either, but they keep its name. */
function isAbout(object?: NamedObject): Sql {
  return object ? sql`object_id = ${object.id}` : sql`object_id is null and object_name is null`;
}

/** A repeat is named with `repeatOf`, or has the same object and title. */
function findRepeated(
  db: Db,
  operatorId: number,
  { repeatOf, title }: NewObservation,
  object?: NamedObject,
): Promise<Finding | undefined> {
  return db.first<Finding>`
    select id, title, severity, object_id, recovered_at from ${ownFindings(operatorId)} and (
      (id = ${repeatOf} and (${object === undefined} or object_id = ${object?.id}))
      or (lower(title) = lower(${title}) and ${isAbout(object)}))
    order by id is distinct from ${repeatOf}, id desc limit 1 for no key update`;
}

/**
 * A recovery that names no finding resolves its object's only open fault with a word in common in the title.
 * Otherwise the model must name the finding, because a wrong guess would hide an active fault.
 */
async function findRecovered(
  db: Db,
  operatorId: number,
  title: string,
  object?: NamedObject,
): Promise<Finding | undefined> {
  const words = (text: Sql): Sql => sql`tsvector_to_array(
    ts_delete(to_tsvector('english', ${text}), tsvector_to_array(to_tsvector('english', ${object?.name ?? ''}))))`;
  const faults = await db.all<Finding & { sharesWord: boolean }>`
    select id, title, severity, object_id, recovered_at, ${words(sql`title`)} && ${words(sql`${title}`)} as shares_word
    from ${ownFindings(operatorId)} and severity <> 'normal' and ${isAbout(object)} order by id for no key update`;
  const related = faults.filter(({ sharesWord }) => sharesWord);
  if (faults.length === 0 || related.length === 1) return related[0];

  const choices = faults.map((fault) => `${fault.id} ("${fault.title}")`).join(', ');
  throw new Refusal(
    'invalid',
    `Say with repeatOf which open observation has recovered: ${choices}. If none of them has, record nothing.`,
  );
}

async function insertFinding(
  db: Db,
  operatorId: number,
  report: Report,
  object?: NamedObject,
): Promise<number> {
  const { runId, guardedBy, sight, severity, title, body, evidence } = report;
  const { id } = await db.one<{ id: number }>`
    insert into observations (operator_id, run_id, object_id, object_name, guarded_by, sight, severity, peak_severity,
      title, body, evidence)
    values (${operatorId}, ${runId}, ${object?.id}, ${object?.name}, ${guardedBy}, ${sight}, ${severity}, ${severity},
      ${title}, ${body}, ${json(evidence)})
    returning id`;
  return id;
}

function isRecovery(finding: Finding, report: Report): boolean {
  return report.severity === 'normal' && (finding.severity !== 'normal' || finding.recoveredAt !== null);
}

/**
 * A recovery keeps the fault's text and evidence. The recovery's own text and evidence go into the history.
 */
async function updateFinding(db: Db, finding: Finding, report: Report): Promise<number> {
  const { runId, guardedBy, sight, severity, title, body, evidence } = report;
  const isWorse = SEVERITIES.indexOf(severity) > SEVERITIES.indexOf(finding.severity);
  const changes = isRecovery(finding, report)
    ? { recoveredAt: finding.recoveredAt ?? new Date() }
    : { recoveredAt: null, runId, title, body, evidence: json(evidence), state: isWorse ? 'new' : undefined };
  // Anyone who can read the finding can read its history, so the finding needs the rights of all its reports.
  await db.run`
    update observations set ${assignments({ ...changes, severity })},
      peak_severity = greatest(peak_severity, severity, ${severity}), repeat_count = repeat_count + 1, last_seen_at = now(),
      guarded_by = array(select distinct unnest(guarded_by || ${guardedBy}::integer[])),
      sight = array(select distinct unnest(sight || ${sight}::integer[]))
    where id = ${finding.id}`;
  return finding.id;
}
