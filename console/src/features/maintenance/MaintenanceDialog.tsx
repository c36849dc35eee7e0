import type { ReactNode } from 'react';
import type { InputOf } from '../../api/types';
import { FormDialog, useForm } from '../../components/Form';
import { NumberField, TextField } from '../../components/fields';

interface Props {
  /** What the maintenance is of. */
  subject: string;
  onStart(window: Omit<InputOf<'start-maintenance'>, 'object'>): Promise<unknown>;
  onClose(): void;
  children?: ReactNode;
}

export function MaintenanceDialog({ subject, onStart, onClose, children }: Props): ReactNode {
  const { field, values } = useForm({ reason: '', minutes: 60, startAt: '' });
  const start = (): Promise<unknown> =>
    onStart({ ...values, startAt: values.startAt ? new Date(values.startAt).toISOString() : undefined });
  return (
    <FormDialog title={`Maintenance of ${subject}`} submit="Start" onSubmit={start} onClose={onClose}>
      {children}
      <TextField label="Reason" required maxLength={500} {...field('reason')} />
      <TextField
        label="From"
        type="datetime-local"
        hint="Leave it empty to start now"
        {...field('startAt')}
      />
      <NumberField label="Minutes" min={1} {...field('minutes')} />
    </FormDialog>
  );
}
