import type { Db } from '../../core/store/db';
import { requestFirstAnalyses } from '../incidents/analysis/requests';
import { autoAssign } from '../incidents/assignment';
import { groupIntoIncidents, type Symptom } from '../incidents/storms';
import type { Firing } from './firings';
import { expand } from './macros';

/** Its alarm is the one that the rule has just raised, or else the one that the event is about. */
function symptomOf({ rule, event, deeds }: Firing, title: string): Symptom {
  const raised = rule.alarm?.action === 'raise' ? deeds.find(({ type }) => type === 'alarm') : undefined;
  const { group } = event.details;
  return {
    objectId: event.objectId,
    alarmId: raised?.id ?? event.alarmId,
    group: typeof group === 'string' ? group : undefined,
    severity: event.severity,
    title: expand(title, event).trim() || event.name,
    description: `Opened by event rule ${rule.id} for event ${event.id}, ${event.name}.`,
  };
}

export async function actOnIncidents(tx: Db, firings: Firing[]): Promise<void> {
  const wanted = firings.flatMap((firing) => {
    const options = firing.rule.incident;
    return options ? { firing, options, symptom: symptomOf(firing, options.title) } : [];
  });
  const placed = await groupIntoIncidents(
    tx,
    wanted.map(({ symptom }) => symptom),
  );
  const wishes = wanted.flatMap(({ firing, options, symptom }) => {
    const { incidentId = 0, opened } = placed.get(symptom) ?? {};
    firing.deeds.push({ type: 'incident', result: opened ? 'opened' : 'joined', id: incidentId });
    return { ...options, incidentId };
  });
  await autoAssign(
    tx,
    wishes.filter((wish) => wish.autoAssign).map(({ incidentId }) => incidentId),
  );
  await requestFirstAnalyses(
    tx,
    wishes.filter(({ analyze }) => analyze),
  );
}
