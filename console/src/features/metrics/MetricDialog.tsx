import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { FormDialog, useForm } from '../../components/Form';
import { CheckField, NumberField, SelectField, TextField } from '../../components/fields';
import type { Metric } from './metrics';

export const ORIGINS = { snmp: 'SNMP', ssh: 'SSH command', script: 'Script', push: 'Push' };

const SOURCES = {
  snmp: { field: 'oid', label: 'OID', hint: 'Numeric, with its instance: 1.3.6.1.2.1.31.1.1.1.6.1' },
  ssh: { field: 'command', label: 'Command', hint: 'It must be read-only.' },
  script: {
    field: 'script',
    label: 'Script',
    hint: "Its name in the library. Its input holds the node's other metrics.",
  },
  push: undefined,
} as const;

const COUNTER = [
  { value: 'null', label: 'A rate if it is an SNMP counter' },
  { value: 'true', label: 'Its increase per second' },
  { value: 'false', label: 'The value as it is' },
];

export function MetricDialog(props: { nodeId: number; metric?: Metric; onClose(): void }): ReactNode {
  const { nodeId, metric, onClose } = props;
  const { values, field } = useForm({
    name: metric?.name ?? '',
    unit: metric?.unit ?? '',
    origin: metric?.origin ?? 'snmp',
    oid: metric?.oid ?? '',
    command: metric?.command ?? '',
    script: metric?.script ?? '',
    pattern: metric?.pattern ?? '',
    counter: String(metric?.counter ?? null),
    scale: String(metric?.scale ?? 1),
    intervalSeconds: metric?.intervalSeconds ?? 60,
    enabled: metric?.enabled ?? true,
    detectAnomalies: metric?.detectAnomalies ?? false,
  });
  const { origin, name, unit, intervalSeconds, enabled, detectAnomalies } = values;
  const source = SOURCES[origin];
  const readsText = origin === 'snmp' || origin === 'ssh';

  function save(): Promise<unknown> {
    const fields = {
      ...{ name, unit, intervalSeconds, enabled, detectAnomalies },
      ...(source && { [source.field]: values[source.field] }),
      pattern: (readsText && values.pattern) || null,
      counter: JSON.parse(values.counter),
      scale: Number(values.scale),
    };
    return metric
      ? api.call('edit-metric', { ...fields, id: metric.id })
      : api.call('create-metric', { ...fields, origin, node: nodeId });
  }

  const origins = Object.entries(ORIGINS).map(([value, label]) => ({
    value: value as Metric['origin'],
    label,
  }));
  return (
    <FormDialog
      title={metric ? `Edit ${metric.name}` : 'Add a metric'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" required {...field('name')} />
      {!metric && <SelectField label="Origin" options={origins} {...field('origin')} />}
      {source && <TextField label={source.label} hint={source.hint} required {...field(source.field)} />}
      {readsText && (
        <TextField
          label="Pattern"
          hint="For text that is not a bare number: RE2, whose first group picks it out."
          {...field('pattern')}
        />
      )}
      <SelectField label="Store" options={COUNTER} {...field('counter')} />
      <TextField label="Multiply by" type="number" step="any" required {...field('scale')} />
      <TextField label="Unit" {...field('unit')} />
      <NumberField label="Seconds between samples" min={5} {...field('intervalSeconds')} />
      <CheckField label="Detect anomalies" hint="One model call a day" {...field('detectAnomalies')} />
      {metric && <CheckField label="Enabled" {...field('enabled')} />}
    </FormDialog>
  );
}
