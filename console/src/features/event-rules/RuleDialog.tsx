import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { ChoicesField, FieldGroup } from '../../components/compound-fields';
import { FormDialog, type FormState, useForm } from '../../components/Form';
import { CheckField, NumberField, SelectField, TextField } from '../../components/fields';
import { ObjectField } from '../../components/ObjectPicker';
import { inWords } from '../../lib/format';
import { SEVERITIES } from '../estate/objects';
import { AnalysisFields } from '../incidents/Analysis';
import { MACROS, type Rule, useServerActions, useTemplates } from './parts';
import { bodyFrom, type Values, valuesOf } from './rule-form';

type Form = FormState<Values>;

const ALARM_ACTIONS = [{ value: '', label: 'None' }, 'raise', 'clear'] as const;

function labelOf(eventName: string): string {
  return inWords(eventName.replace(/^SYS_/, '').replaceAll('_', ' ').toLowerCase()).replace(/^Ai /, 'AI ');
}

function Conditions({ values, field }: Form): ReactNode {
  const { data: templates = [] } = useTemplates();
  const names = new Set([...templates.map(({ name }) => name), ...values.events]);
  return (
    <>
      <ChoicesField
        label="Events"
        hint="With none ticked, every event matches."
        options={[...names].map((value) => ({ value, label: labelOf(value) }))}
        {...field('events')}
      />
      <div className="columns">
        <SelectField
          label="At least"
          options={[{ value: '', label: 'Any severity' }, ...SEVERITIES]}
          {...field('minSeverity')}
        />
        <TextField label="Message holds" maxLength={255} {...field('text')} />
        <TextField label="Tag" hint="On the object or one above it." maxLength={255} {...field('tag')} />
        <ObjectField label="At or below" {...field('scope')} />
      </div>
    </>
  );
}

function AlarmFields({ values: { alarm }, field }: Form): ReactNode {
  return (
    <>
      <SelectField label="Alarm" options={ALARM_ACTIONS} {...field('alarm')} />
      {alarm && (
        <TextField
          label="Key"
          hint={`Events with the same key update one alarm. ${MACROS}`}
          placeholder="fan:{{objectId}}"
          required
          {...field('key')}
        />
      )}
      {alarm === 'raise' && (
        <div className="columns">
          <TextField label="Message" required {...field('message')} />
          <SelectField
            label="Severity"
            options={[{ value: '', label: "The event's" }, ...SEVERITIES]}
            {...field('severity')}
          />
        </div>
      )}
    </>
  );
}

function IncidentFields({ values: { incident, analyze }, field }: Form): ReactNode {
  return (
    <FieldGroup label="Incident">
      <CheckField label="Open an incident, or join one with the same cause" {...field('incident')} />
      {incident && (
        <>
          <TextField label="Title" hint={MACROS} required {...field('title')} />
          <CheckField label="Assign it to whoever is responsible" {...field('autoAssign')} />
          <CheckField label="Have the assistant analyse it" hint="It only reads." {...field('analyze')} />
        </>
      )}
      {incident && analyze && (
        <>
          <AnalysisFields depth={field('depth')} prompt={field('prompt')} />
          <CheckField label="Add its conclusion as a comment" {...field('comment')} />
        </>
      )}
    </FieldGroup>
  );
}

function ServerActions({ values, field }: Form): ReactNode {
  const { data: actions = [] } = useServerActions();
  const options = actions.map(({ id, name, action }) => ({
    value: String(id),
    label: name,
    hint: action.type,
  }));
  return (
    <>
      {options.length > 0 && (
        <ChoicesField label="Server actions" options={options} {...field('actionIds')} />
      )}
      {values.actionIds.length > 0 && (
        <NumberField
          label="For at most this many events an hour"
          min={1}
          max={1000}
          {...field('maxPerHour')}
        />
      )}
    </>
  );
}

export function RuleDialog({ rule, onClose }: { rule?: Rule; onClose(): void }): ReactNode {
  const form = useForm(valuesOf(rule));
  const save = (): Promise<unknown> => {
    const body = bodyFrom(form.values);
    return rule ? api.call('modify-epp-rule', { ...body, id: rule.id }) : api.call('create-epp-rule', body);
  };
  return (
    <FormDialog
      title={rule ? 'Edit the rule' : 'New rule'}
      submit="Save"
      wide
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" required maxLength={255} {...form.field('name')} />
      <Conditions {...form} />
      <AlarmFields {...form} />
      <IncidentFields {...form} />
      <ServerActions {...form} />
      <CheckField
        label="Stop here"
        hint="Events that this rule matches are not passed to later rules."
        {...form.field('stop')}
      />
    </FormDialog>
  );
}
