import type { ReactNode } from 'react';
import type { AnalysisOptions } from '../../../../features/incidents/analysis/requests';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { State } from '../../components/Badge';
import { type Bound, FormDialog, useForm } from '../../components/Form';
import { SelectField, TextField } from '../../components/fields';
import { PageLink } from '../../components/PageLink';
import { formatTime } from '../../lib/format';
import type { IncidentProps } from './incidents';

type Depth = AnalysisOptions['depth'];

const DEPTHS: { value: Depth; label: string }[] = [
  { value: 'quick', label: 'Quick: the main problem and first steps' },
  { value: 'standard', label: 'Standard: also related events and precedents' },
  { value: 'thorough', label: 'Thorough: also topology and the devices' },
];

export function AnalysisFields({ depth, prompt }: { depth: Bound<Depth>; prompt: Bound<string> }): ReactNode {
  return (
    <>
      <SelectField label="Depth" options={DEPTHS} {...depth} />
      <TextField label="Further instructions" hint="Optional." rows={2} maxLength={4000} {...prompt} />
    </>
  );
}

export function AnalysisDialog({ incident, onClose }: IncidentProps & { onClose(): void }): ReactNode {
  const { values, field } = useForm({ depth: 'standard' as Depth, prompt: '' });
  const start = (): Promise<unknown> => api.call('analyze-incident', { ...values, id: incident.id });
  return (
    <FormDialog title="Analyse this incident" submit="Analyse" onSubmit={start} onClose={onClose}>
      <p>The assistant only reads. Its conclusion becomes a comment.</p>
      <AnalysisFields depth={field('depth')} prompt={field('prompt')} />
    </FormDialog>
  );
}

export function LatestAnalysis({ incident }: IncidentProps): ReactNode {
  const { data } = useApi(
    'list-incident-analyses',
    { id: incident.id, limit: 1 },
    { live: ['incidents', 'tasks'] },
  );
  const [analysis] = data?.items ?? [];
  if (!analysis) return 'None';
  const { state, depth, runId, cappedUntil } = analysis;
  return (
    <>
      <State state={state} /> {runId ? <PageLink to={`/runs/${runId}`}>{depth}</PageLink> : depth}
      {cappedUntil && `, held by the hourly limit until ${formatTime(cappedUntil)} at least`}
    </>
  );
}
