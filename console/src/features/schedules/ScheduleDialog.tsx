import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import type { InputOf, ItemOf } from '../../api/types';
import { type Bound, FormDialog, useForm } from '../../components/Form';
import { SelectField, TextField } from '../../components/fields';
import { parseField, SourceField } from '../scripts/parts';

export type Schedule = ItemOf<'list-schedules'>;

const KINDS = [
  { value: 'agentId', label: 'An agent' },
  { value: 'prompt', label: 'A prompt' },
  { value: 'script', label: 'A library script' },
  { value: 'function', label: 'One function call' },
] as const;

interface Values extends Record<'description' | 'when' | 'timezone' | 'input' | Kind, string> {
  kind: Kind;
}
type Kind = (typeof KINDS)[number]['value'];

/** A single time is stored in UTC, but the form shows it beside its time zone. */
export function whenInZone({ when, timezone }: Schedule): string {
  if (!when?.endsWith('Z')) return when ?? '';
  // Swedish dates have the form 2030-01-31 02:00:00.
  return new Date(when).toLocaleString('sv-SE', { timeZone: timezone }).replace(/:00$/, '');
}

function valuesOf(schedule?: Schedule): Values {
  const { input, ...action } = schedule?.action ?? {};
  return {
    description: schedule?.description ?? '',
    when: schedule ? whenInZone(schedule) : '',
    timezone: schedule?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    kind: KINDS.find(({ value }) => action[value])?.value ?? 'prompt',
    prompt: '',
    script: '',
    function: '',
    ...action,
    agentId: String(action.agentId ?? ''),
    input: input ? JSON.stringify(input, null, 2) : '',
  };
}

function actionFrom({
  kind,
  ...values
}: Values): Omit<InputOf<'create-schedule'>, 'description' | 'when' | 'timezone'> {
  if (kind === 'prompt') return { prompt: values.prompt };
  if (kind === 'agentId' && !values.agentId) throw new Error('agentId: Choose an agent');
  if (kind === 'agentId') return { agentId: Number(values.agentId), prompt: values.prompt || undefined };
  return { [kind]: values[kind], input: parseField('input', values.input) };
}

export function AgentField(field: Bound<string>): ReactNode {
  const { data } = useApi('list-saved-agents', { enabled: true, limit: 1000 });
  const agents = (data?.items ?? []).map(({ id, name }) => ({ value: String(id), label: name }));
  return <SelectField label="Agent" options={[{ value: '', label: 'Choose one' }, ...agents]} {...field} />;
}

export function ScheduleDialog({ schedule, onClose }: { schedule?: Schedule; onClose(): void }): ReactNode {
  const before = valuesOf(schedule);
  const { values, field } = useForm(before);
  const { kind, description, when, timezone } = values;
  const save = async (): Promise<void> => {
    // Sending the time again would revive a schedule that has ended, or be refused as past.
    const retimed = when !== before.when || timezone !== before.timezone;
    const body = { description, ...actionFrom(values) };
    await (schedule
      ? api.call('modify-schedule', { ...body, ...(retimed && { when, timezone }), id: schedule.id })
      : api.call('create-schedule', { ...body, when, timezone }));
  };
  return (
    <FormDialog
      title={schedule ? 'Edit the schedule' : 'New schedule'}
      submit="Save"
      wide
      onSubmit={save}
      onClose={onClose}
    >
      <div className="columns">
        <TextField
          label="When"
          hint="0 2 * * *, 2030-01-31 02:00, Unix seconds or +30m."
          required={!schedule?.intervalSeconds}
          {...field('when')}
        />
        <TextField label="Time zone" required {...field('timezone')} />
      </div>
      <SelectField
        label="Runs"
        hint="Each change that it makes waits for approval, every time."
        options={KINDS}
        {...field('kind')}
      />
      {kind === 'agentId' && <AgentField {...field('agentId')} />}
      {kind === 'script' && (
        <TextField label="Script" hint="Its name in the library." required {...field('script')} />
      )}
      {kind === 'function' && (
        <TextField label="Function" placeholder="start-maintenance" required {...field('function')} />
      )}
      {kind === 'prompt' || kind === 'agentId' ? (
        <TextField label="What to do" rows={4} required={kind === 'prompt'} {...field('prompt')} />
      ) : (
        <SourceField label="Input" hint="A JSON object." rows={4} {...field('input')} />
      )}
      <TextField label="Title" hint="Optional." maxLength={255} {...field('description')} />
    </FormDialog>
  );
}
