import type { Feature } from '../../engine/feature';
import { loadRun } from '../../engine/loop/runs';
import { concludeAnalysis } from './analysis/conclude';
import { ANALYSES_DUE, startAnalyses } from './analysis/start';
import { followAlarms } from './automatic';
import { summariseIncident } from './briefing';
import { keepIncidents } from './records';
import { pruneIncidents } from './retention';
import { operations } from './routes';
import { skill } from './skill';

export { analysisOptions, requestFirstAnalyses } from './analysis/requests';
export { autoAssign } from './assignment';
export { setIncidentState } from './handling';
export { INCIDENT_OPENED } from './records';
export { groupIntoIncidents, type Symptom } from './storms';
export { earlierIncidents, type Fix, fixesOf, selectFixes } from './story/fixes';
export { REPORT_BELONGS, RUN_BELONGS, SCOPE } from './story/links';
export { getShortTimeline, type Timeline } from './story/timeline';
export { findIncident, type IncidentRow, incidentFilter, listIncidents, selectIncidents } from './views';

export const feature = {
  skill,
  operations,
  topics: ['incidents'],
  jobs: [{ workflow: 'analyses', due: ANALYSES_DUE, step: startAnalyses }],
  retention: [pruneIncidents],
  onAlarmChange: followAlarms,
  beforeObjectsDeleted: keepIncidents,
  describeIncident: summariseIncident,
  async onTaskRunEnded(tx, { analysisId }, runId) {
    if (analysisId) await concludeAnalysis(tx, analysisId, await loadRun(tx, runId));
  },
} as const satisfies Feature;
