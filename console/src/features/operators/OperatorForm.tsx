import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { InputOf } from '../../api/types';
import { useSuggest } from '../../components/assistant';
import { Form, useForm } from '../../components/Form';
import { CheckField, NumberField, TextField } from '../../components/fields';
import { ObjectField } from '../../components/ObjectPicker';
import { Card } from '../../components/Page';
import { SlotField } from '../../components/SlotField';
import type { Operator } from './parts';

export type OperatorFields = Required<Omit<InputOf<'create-operator'>, 'onlyIfChanged'>>;

interface Props {
  initial: OperatorFields;
  submit: string;
  /** Only a new operator can be bound to a container. */
  isNew?: boolean;
  cancelTo: string;
  save(values: OperatorFields): Promise<Operator>;
}

export function OperatorForm({ initial, submit, isNew, cancelTo, save }: Props): ReactNode {
  const navigate = useNavigate();
  const { values, field } = useForm(initial);
  const suggest = useSuggest('operator', values);
  return (
    <Card>
      <Form
        submit={submit}
        onSubmit={async () => navigate(`/operators/${(await save(values)).id}`)}
        onCancel={() => navigate(cancelTo)}
      >
        <TextField label="Name" required autoFocus suggest={suggest('name')} {...field('name')} />
        <TextField label="Description" suggest={suggest('description')} {...field('description')} />
        {isNew && (
          <ObjectField label="Only this container (optional)" only="container" {...field('containerId')} />
        )}
        <TextField
          label="Scope"
          hint="What to pay attention to, in words. This does not limit what it can see."
          rows={3}
          suggest={suggest('scopeFilter')}
          {...field('scopeFilter')}
        />
        <TextField
          label="Persona"
          hint="Added to its instructions: how to judge, and what to leave alone."
          rows={3}
          suggest={suggest('personaPrompt')}
          {...field('personaPrompt')}
        />
        <div className="columns">
          <NumberField
            label="Shortest sleep"
            hint="Seconds between two iterations."
            min={1}
            {...field('minInterval')}
          />
          <NumberField
            label="Longest sleep"
            hint="In seconds. The operator chooses an interval between these limits."
            min={1}
            {...field('maxInterval')}
          />
          <NumberField
            label="Daily token budget"
            hint="Counted per UTC day. 0 means no limit."
            min={0}
            {...field('dailyTokenBudget')}
          />
        </div>
        <div className="columns">
          <SlotField {...field('modelSlot')} />
          <NumberField
            label="Days to keep observations"
            hint="0 uses the server's default."
            min={0}
            {...field('observationRetentionDays')}
          />
          <NumberField
            label="Maximum observations to keep"
            hint="0 uses the server's default."
            min={0}
            {...field('observationMaxRecords')}
          />
        </div>
        <CheckField label="Enabled" hint="Its first iteration starts at once." {...field('enabled')} />
      </Form>
    </Card>
  );
}
