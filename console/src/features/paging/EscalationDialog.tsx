import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { Button } from '../../components/Button';
import { LinesField } from '../../components/compound-fields';
import { EntryList } from '../../components/EntryList';
import { type Bound, FormDialog, useForm } from '../../components/Form';
import { NumberField, SelectField } from '../../components/fields';
import type { TabProps } from '../estate/object-tab';

export type Policy = ReplyOf<'get-escalation-policy'>;

interface Step {
  afterMinutes: number;
  notify: string[];
  channel: string;
}

function StepFields({
  step,
  change,
  index,
}: {
  step: Step;
  change(step: Step): void;
  index: number;
}): ReactNode {
  const channels = useApi('list-channels', { limit: 1000 }).data?.items ?? [];
  const bind = <Key extends keyof Step>(key: Key): Bound<Step[Key]> => ({
    name: `steps.${index}.${key}`,
    value: step[key],
    onChange: (changed) => change({ ...step, [key]: changed }),
  });
  const options = [
    { value: '', label: 'None' },
    ...channels.map(({ name }) => ({ value: name, label: name })),
  ];
  return (
    <>
      <div className="columns">
        <NumberField label="After, in minutes" min={0} max={10_080} {...bind('afterMinutes')} />
        <SelectField label="Channel" options={options} {...bind('channel')} />
      </div>
      <LinesField label="People" hint="Users and groups" {...bind('notify')} />
    </>
  );
}

export function EscalationDialog({
  object,
  policy,
  onClose,
}: TabProps & { policy: Policy; onClose(): void }): ReactNode {
  const { field, values } = useForm({
    steps: policy.steps.map(
      ({ afterMinutes, notify, channel }): Step => ({ afterMinutes, notify, channel: channel ?? '' }),
    ),
  });
  const add = (): void => {
    const afterMinutes = (values.steps.at(-1)?.afterMinutes ?? 0) + 15;
    field('steps').onChange([...values.steps, { afterMinutes, notify: [], channel: '' }]);
  };
  const save = (): Promise<unknown> => {
    const steps = values.steps.map((step) => ({ ...step, channel: step.channel || null }));
    return api.call('set-escalation-policy', { object: object.id, steps });
  };
  return (
    <FormDialog
      title={`Escalation policy of ${object.name}`}
      wide
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <p className="muted">
        Times count from when the incident or approval began. The steps stop when someone acts. Without steps,
        the policy of the container above applies.
      </p>
      <EntryList noun="Step" {...field('steps')}>
        {(step, change, index) => <StepFields step={step} change={change} index={index} />}
      </EntryList>
      <div className="row">
        <Button icon={Plus} onClick={add}>
          Add a step
        </Button>
      </div>
    </FormDialog>
  );
}
