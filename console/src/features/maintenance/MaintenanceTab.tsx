import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { NumberField, TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import type { TabProps } from '../estate/object-tab';
import { Windows } from './Windows';

function StartDialog({ object, onClose }: TabProps & { onClose(): void }): ReactNode {
  const { field, values } = useForm({ reason: '', minutes: 60, startAt: '' });
  const start = (): Promise<unknown> =>
    api.call('start-maintenance', {
      ...values,
      object: object.id,
      startAt: values.startAt ? new Date(values.startAt).toISOString() : undefined,
    });
  return (
    <FormDialog title={`Maintenance of ${object.name}`} submit="Start" onSubmit={start} onClose={onClose}>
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

export default function MaintenanceTab({ object }: TabProps): ReactNode {
  const start = (
    <DialogButton icon={Wrench} dialog={(close) => <StartDialog object={object} onClose={close} />}>
      Start maintenance
    </DialogButton>
  );
  return (
    <Card title="Maintenance windows" actions={start} flush>
      <Windows object={object.id} />
    </Card>
  );
}
