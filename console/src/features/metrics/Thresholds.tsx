import { BellOff, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import type { List } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { State } from '../../components/Badge';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { NumberField, SelectField, TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import { actionsColumn, EditButton, RemoveButton } from '../../components/row-actions';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { counted } from '../../lib/format';
import type { Metric } from './metrics';

export type Threshold = ItemOf<'get-thresholds'>;

const CONDITIONS: Threshold['condition'][] = ['>', '>=', '<', '<=', '=', '!='];
const SEVERITIES: Threshold['severity'][] = ['critical', 'major', 'minor', 'warning'];

function ThresholdDialog(props: { metricId: number; threshold?: Threshold; onClose(): void }): ReactNode {
  const { metricId, threshold, onClose } = props;
  const { values, field } = useForm({
    condition: threshold?.condition ?? '>',
    value: String(threshold?.value ?? ''),
    samples: threshold?.samples ?? 3,
    severity: threshold?.severity ?? 'major',
  });
  const fields = { ...values, value: Number(values.value) };
  const save = (): Promise<unknown> =>
    threshold
      ? api.call('edit-threshold', { ...fields, id: threshold.id })
      : api.call('add-threshold', { ...fields, metricId });
  return (
    <FormDialog
      title={threshold ? 'Edit the threshold' : 'Add a threshold'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <SelectField label="Condition" options={CONDITIONS} {...field('condition')} />
      <TextField label="Value" type="number" step="any" required {...field('value')} />
      <NumberField
        label="Samples in a row"
        hint="To raise the alarm, and to clear it."
        min={1}
        {...field('samples')}
      />
      <SelectField label="Severity" options={SEVERITIES} {...field('severity')} />
    </FormDialog>
  );
}

const ACTIONS = actionsColumn((threshold: Threshold) => {
  const name = `threshold ${threshold.condition} ${threshold.value}`;
  return (
    <>
      <EditButton
        name={name}
        dialog={(close) => (
          <ThresholdDialog metricId={threshold.metricId} threshold={threshold} onClose={close} />
        )}
      />
      <RemoveButton
        name={name}
        effect="Its alarm is terminated."
        action={() => api.call('delete-threshold', { id: threshold.id })}
      />
    </>
  );
});

export function Thresholds(props: { metric: Metric; list: List<Threshold>; editable: boolean }): ReactNode {
  const { metric, list, editable } = props;
  const columns: Column<Threshold>[] = [
    { title: 'Severity', cell: ({ severity }) => <State state={severity} /> },
    {
      title: 'When',
      kind: 'main',
      cell: ({ condition, value, samples }) =>
        `${condition} ${value} ${metric.unit} for ${counted(samples, 'sample')}`,
    },
    { title: 'Now', cell: ({ active }) => (active ? 'Breached' : 'Clear') },
    ...(editable ? [ACTIONS] : []),
  ];
  const add = editable && (
    <DialogButton icon={Plus} dialog={(close) => <ThresholdDialog metricId={metric.id} onClose={close} />}>
      Add threshold
    </DialogButton>
  );
  return (
    <Card title="Thresholds" actions={add} flush>
      <Paged list={list} empty={<Empty icon={BellOff} title="No thresholds" />}>
        {(items) => <Table items={items} columns={columns} />}
      </Paged>
    </Card>
  );
}
