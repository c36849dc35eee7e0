import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';

export function ScheduleDialog({ since, onClose }: { since: string; onClose(): void }): ReactNode {
  const navigate = useNavigate();
  const { values, field } = useForm({
    time: '07:00',
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  });
  const schedule = async (): Promise<void> => {
    const [hour, minute] = values.time.split(':').map(Number);
    await api.call('create-schedule', {
      function: 'send-handover',
      input: { since },
      description: 'Handover',
      when: `${minute} ${hour} * * *`,
      timezone: values.timezone,
    });
    await navigate('/schedules');
  };
  return (
    <FormDialog
      title="Send me the handover every day"
      submit="Schedule"
      onSubmit={schedule}
      onClose={onClose}
    >
      <TextField label="At" type="time" required {...field('time')} />
      <TextField label="Time zone" required {...field('timezone')} />
    </FormDialog>
  );
}
