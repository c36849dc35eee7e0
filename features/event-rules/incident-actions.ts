import type { Db } from '../../core/store/db';
import { autoAssign, groupIntoIncidents, requestFirstAnalyses, type Symptom } from '../incidents';
import type { Firing } from './firings';
import { expand } from './macros';
import { eventOf } from './matching';

/** The symptom's alarm is the alarm that the rule has just raised, or else the alarm that the event is about. */
function symptomOf({ rule, event, results }: Firing, title: string): Symptom {
  const raised = rule.alarm?.action === 'raise' ? results.find(({ type }) => type === 'alarm') : undefined;
  const { group } = event.details;
  return {
    objectId: event.objectId,
    alarmId: raised?.id ?? event.alarmId,
    group: typeof group === 'string' ? group : undefined,
    severity: event.severity,
    title: expand(title, event).trim() || event.name,
    fullTitle: event.fullMessage && expand(title, eventOf(event)).trim(),
    fullTitleScope: event.fullMessageScope,
    description: `Opened by event rule ${rule.id} for event ${event.id}, ${event.name}.`,
  };
}

export async function actOnIncidents(tx: Db, firings: Firing[]): Promise<void> {
  const wanted = firings.flatMap((firing) => {
    const options = firing.rule.incident;
    return options ? { firing, options, symptom: symptomOf(firing, options.title) } : [];
  });
  const grouped = await groupIntoIncidents(
    tx,
    wanted.map(({ symptom }) => symptom),
  );
  const requests = wanted.flatMap(({ firing, options, symptom }) => {
    const { incidentId = 0, opened } = grouped.get(symptom) ?? {};
    firing.results.push({ type: 'incident', result: opened ? 'opened' : 'joined', id: incidentId });
    return { ...options, incidentId };
  });
  await autoAssign(
    tx,
    requests.filter((request) => request.autoAssign).map(({ incidentId }) => incidentId),
  );
  await requestFirstAnalyses(
    tx,
    requests.filter(({ analyze }) => analyze),
  );
}
