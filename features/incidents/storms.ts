import { z } from 'zod';
import { SEVERITIES } from '../../core/estate/severity';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { json } from '../../core/store/sql';
import { recordActivity } from './activity';
import { type AlarmOrigin, causesOf, outages, recordCauses } from './causes';
import { insertIncidents, insertLinks, lockIncidents, type NewIncident, textsOf } from './records';

export const joinWindow = defineSetting({
  name: 'Incidents.JoinWindowSeconds',
  description: 'Seconds after an alarm during which other alarms with the same cause join its incident',
  schema: z.int().min(1).max(604_800),
  default: 900,
});

/** An event that needs an incident, together with the incident that it would open. */
export type Symptom = AlarmOrigin & NewIncident;

export interface GroupedSymptom {
  incidentId: number;
  opened: boolean;
}

/** An existing or new incident, while a batch of symptoms is being grouped. */
interface Storm {
  /** Zero until the incident is opened. */
  id: number;
  /** A user or an analysis has worked on the incident, so it is never merged into another. */
  touched: boolean;
  mergedInto?: Storm;
}

function survivor(storm: Storm): Storm {
  let last = storm;
  while (last.mergedInto) last = last.mergedInto;
  return last;
}

/** Each symptom joins the active incident that shares its alarm or a recent cause, or opens one. */
export async function groupIntoIncidents(tx: Db, symptoms: Symptom[]): Promise<Map<Symptom, GroupedSymptom>> {
  if (symptoms.length === 0) return new Map();
  await lockIncidents(tx);
  const { stored, byCause } = await activeStorms(tx, symptoms);

  const openers = new Map<Storm, Symptom>();
  const sorted = (await trace(tx, symptoms)).map(({ symptom, causes, alsoSought }) => {
    const storm = join(byCause, [
      ...(symptom.alarmId ? [`alarm:${symptom.alarmId}`] : []),
      ...causes,
      ...alsoSought,
    ]);
    if (storm.id === 0 && !openers.has(storm)) openers.set(storm, symptom);
    return { symptom, causes, storm };
  });

  const opening = [...openers].filter(([storm]) => !storm.mergedInto);
  const ids = await insertIncidents(
    tx,
    opening.map(([, symptom]) => symptom),
  );
  for (const [index, [storm]] of opening.entries()) storm.id = ids[index] ?? 0;
  await merge(
    tx,
    stored
      .filter(({ mergedInto }) => mergedInto)
      .map((storm) => ({ from: storm.id, to: survivor(storm).id })),
  );

  const grouped = sorted.map(({ symptom, causes, storm }) => ({
    symptom,
    causes,
    incidentId: survivor(storm).id,
    opened: openers.get(survivor(storm)) === symptom,
    alarmIds: symptom.alarmId ? [symptom.alarmId] : [],
  }));
  const adopted = await adoptByRules(tx, grouped);
  const rows = grouped.map(({ symptom: _, ...row }) => row);
  await insertLinks(tx, rows);
  await recordCauses(tx, rows);
  await tx.run`update incidents set last_joined_at = now() where id = any(${rows.map(({ incidentId }) => incidentId)})`;
  return new Map(
    grouped.map(({ symptom, incidentId, opened }) => [
      symptom,
      { incidentId, opened: opened || adopted.has(symptom) },
    ]),
  );
}

/**
 * An alarm may open its incident a moment before an event rule would have. The incident then gets the rule's title, so
 * that the result does not depend on which came first. Returns the symptoms that gave a title.
 */
async function adoptByRules(
  tx: Db,
  grouped: { symptom: Symptom; incidentId: number }[],
): Promise<Set<Symptom>> {
  const ofRules = grouped.filter(({ symptom }) => !symptom.fromAlarm);
  const firsts = new Map(ofRules.toReversed().map(({ incidentId, symptom }) => [incidentId, symptom]));
  const rows = [...firsts].map(([id, symptom]) => ({ id, ...textsOf(symptom) }));
  const ids = await tx.column<number>`
    update incidents set title = given.title, description = given.description, from_alarm = false,
      full_title = "fullTitle", full_title_scope = "fullTitleScope"
    from jsonb_to_recordset(${json(rows)}) 
      as given(id integer, title text, description text, "fullTitle" text, "fullTitleScope" integer[])
    where incidents.id = given.id and from_alarm and incidents.created_at > now() - interval '1 minute' returning incidents.id`;
  return new Set(ids.flatMap((id) => firsts.get(id) ?? []));
}

interface Traced {
  symptom: Symptom;
  causes: string[];
  /** The other nodes of the same outage. They may have opened incidents before the down node was noticed. */
  alsoSought: string[];
}

/**
 * Sorts symptoms by which should give an incident its title: down nodes that cut off others first, then by severity.
 */
async function trace(tx: Db, symptoms: Symptom[]): Promise<Traced[]> {
  const own = await causesOf(tx, symptoms);
  const outageOf = new Map((await outages(tx)).flatMap((outage) => outage.map((cause) => [cause, outage])));
  const sought = new Set<string[]>();
  const traced = symptoms.map((symptom, index) => {
    const causes = own[index] ?? [];
    const [outage] = causes.map((cause) => outageOf.get(cause)).filter((found) => found !== undefined);
    const rank = SEVERITIES.indexOf(symptom.severity);
    if (!outage) return { symptom, causes, alsoSought: [], rank };
    const [culprit] = outage;
    const alsoSought = sought.has(outage) ? [] : outage;
    sought.add(outage);
    return {
      symptom,
      causes: [...causes, culprit],
      alsoSought,
      rank: causes[0] === culprit ? rank + SEVERITIES.length : rank,
    };
  });
  return traced.sort((a, b) => b.rank - a.rank);
}

/** Returns the storm for a symptom with these causes. Other storms that share one of the causes are merged into it. */
function join(byCause: Map<string, Storm>, causes: string[]): Storm {
  const sharing = causes.flatMap((cause) => byCause.get(cause) ?? []).map(survivor);
  const age = ({ id }: Storm): number => id || Number.MAX_SAFE_INTEGER;
  const [oldest = { id: 0, touched: false }] = sharing.toSorted((a, b) => age(a) - age(b));
  const storm = sharing.find(({ touched }) => touched) ?? oldest;
  for (const other of sharing) if (other !== storm && !other.touched) other.mergedInto = storm;
  for (const cause of causes) if (!byCause.has(cause)) byCause.set(cause, storm);
  return storm;
}

async function activeStorms(
  tx: Db,
  symptoms: Symptom[],
): Promise<{ stored: Storm[]; byCause: Map<string, Storm> }> {
  const stored = await tx.all<Storm & { causes: string[] }>`
    select id, array_agg(cause) as causes,
      exists (select from incident_activity where incident_id = incidents.id and user_id is not null)
        or exists (select from analyses where incident_id = incidents.id and started_at is not null) as touched
    from incidents join (
      select incident_id, cause from incident_causes
      where seen_at > now() - make_interval(secs => ${await readSetting(tx, joinWindow)})
      union all
      select incident_id, 'alarm:' || alarm_id from incident_alarms
      where alarm_id = any(${symptoms.flatMap(({ alarmId }) => alarmId ?? [])})) recent on incident_id = id
    where active group by id order by id desc`;
  const byCause = new Map<string, Storm>();
  for (const storm of stored) for (const cause of storm.causes) byCause.set(cause, storm);
  return { stored, byCause };
}

/**
 * Moves alarms and causes to the surviving incident. A request for analysis moves too, unless that incident has one.
 */
async function merge(tx: Db, merges: { from: number; to: number }[]): Promise<void> {
  if (merges.length === 0) return;
  const moved = await tx.all<{ incidentId: number; alarmIds: number[]; causes: string[] }>`
    with merges as (select * from jsonb_to_recordset(${json(merges)}) as given("from" integer, "to" integer)),
    closed as (
      update incidents set state = 'closed', closed_at = now(), merged_into = "to" from merges where id = "from"),
    unlinked as (delete from incident_alarms using merges where incident_id = "from" returning "to", alarm_id),
    dropped as (delete from analyses using merges where incident_id = "from" returning *),
    carried as (
      insert into analyses (incident_id, depth, prompt, comment, created_at)
      select distinct on ("to") "to", depth, prompt, comment, created_at from dropped
      where not exists (select from analyses where incident_id = "to") order by "to", id)
    select kept.id as incident_id, array(select alarm_id from unlinked where "to" = kept.id) as alarm_ids,
      array(select cause from incident_causes join merges on incident_id = "from" where "to" = kept.id) as causes
    from (select distinct "to" as id from merges) kept`;
  await insertLinks(tx, moved);
  await recordCauses(tx, moved);
  await recordActivity(
    tx,
    merges.flatMap(({ from, to }) =>
      [from, to].map((incidentId) => ({
        incidentId,
        type: 'merged' as const,
        oldValue: String(from),
        newValue: String(to),
      })),
    ),
  );
}
