import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import type { ReplyOf } from '../../api/types';
import { Button } from '../../components/Button';
import { EntryList } from '../../components/EntryList';
import { type Bound, FormDialog, useForm } from '../../components/Form';
import { CheckField, NumberField, TextField } from '../../components/fields';
import { toLocal } from '../../lib/local-time';
import type { TabProps } from '../estate/object-tab';

export type Policy = ReplyOf<'get-change-policy'>;
export type Freeze = Policy['freezes'][number];

const LOCAL_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

function TimeField({ value, onChange, ...field }: Bound<string> & { label: string }): ReactNode {
  const local = useForm({ text: value && toLocal(value) }).field('text');
  const change = (text: string): void => {
    local.onChange(text);
    onChange(text && new Date(text).toISOString());
  };
  return (
    <TextField
      type="datetime-local"
      required
      max="9999-12-31T00:00"
      hint={LOCAL_ZONE}
      {...field}
      value={local.value}
      onChange={change}
    />
  );
}

function FreezeFields({
  freeze,
  change,
  index,
}: {
  freeze: Freeze;
  change(freeze: Freeze): void;
  index: number;
}): ReactNode {
  const bind = <Value,>(key: string, value: Value): Bound<Value> => ({
    name: `freezes.${index}.${key}`,
    value,
    onChange: (changed) => change({ ...freeze, [key]: changed }),
  });
  return (
    <div className="columns">
      <TextField label="Name" required maxLength={100} {...bind('name', freeze.name)} />
      {'from' in freeze ? (
        <>
          <TimeField label="From" {...bind('from', freeze.from)} />
          <TimeField label="Until" {...bind('until', freeze.until)} />
        </>
      ) : (
        <>
          <TextField
            label="Begins"
            hint="In cron form: 0 18 * * 5 is Friday at 18:00"
            required
            {...bind('cron', freeze.cron)}
          />
          <NumberField label="Lasts, in minutes" min={1} {...bind('minutes', freeze.minutes)} />
          <TextField label="Time zone" required {...bind('timezone', freeze.timezone)} />
        </>
      )}
    </div>
  );
}

export function PolicyDialog({
  object,
  policy,
  onClose,
}: TabProps & { policy: Policy; onClose(): void }): ReactNode {
  const { readOnly, requireTicket, secondApprover, freezes } = policy;
  const { field, values } = useForm({ readOnly, requireTicket, secondApprover, freezes });
  const add = (freeze: Freeze): void => field('freezes').onChange([...values.freezes, freeze]);
  const save = (): Promise<unknown> => api.call('set-change-policy', { ...values, id: object.id });
  return (
    <FormDialog
      title={`Change policy of ${object.name}`}
      wide
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <CheckField
        label="Read-only"
        hint="No change is sent. Use this during a pilot, for example"
        {...field('readOnly')}
      />
      <CheckField
        label="Require a ticket"
        hint="An approval must name a ticket"
        {...field('requireTicket')}
      />
      <CheckField
        label="Require a second approver"
        hint="Two different people must approve"
        {...field('secondApprover')}
      />
      <EntryList noun="Freeze" {...field('freezes')}>
        {(freeze, change, index) => <FreezeFields freeze={freeze} change={change} index={index} />}
      </EntryList>
      <div className="row">
        <Button icon={Plus} onClick={() => add({ name: '', from: '', until: '' })}>
          Freeze once
        </Button>
        <Button icon={Plus} onClick={() => add({ name: '', cron: '', minutes: 60, timezone: LOCAL_ZONE })}>
          Recurring freeze
        </Button>
      </div>
    </FormDialog>
  );
}
