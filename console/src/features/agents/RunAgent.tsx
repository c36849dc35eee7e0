import { CalendarClock, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useSuggest } from '../../components/assistant';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import type { Agent } from './agents';

interface Props {
  agent: Agent;
  /** Runs it on a cron schedule instead of once now. */
  scheduled?: boolean;
}

function RunDialog({ agent, scheduled, onClose }: Props & { onClose(): void }): ReactNode {
  const navigate = useNavigate();
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const { values, field } = useForm({ prompt: '', cron: '0 6 * * *', timezone: timeZone });
  const suggest = useSuggest('task for an agent', { agent: agent.name, instructions: agent.prompt });
  async function start(): Promise<void> {
    const task = scheduled ? values : { prompt: values.prompt };
    const { id } = await api.call('run-agent', { ...task, id: agent.id });
    await navigate(`/tasks/${id}`);
  }
  const verb = scheduled ? 'Schedule' : 'Run';
  return (
    <FormDialog title={`${verb} ${agent.name}`} submit={verb} onSubmit={start} onClose={onClose}>
      <TextField
        label="What to do"
        hint="It runs as a task with your rights, and asks before it changes anything."
        rows={4}
        required
        suggest={suggest('prompt')}
        {...field('prompt')}
      />
      {scheduled && (
        <div className="columns">
          <TextField
            label="Cron expression"
            hint="0 6 * * * is every day at 06:00."
            required
            {...field('cron')}
          />
          <TextField label="Time zone" required {...field('timezone')} />
        </div>
      )}
    </FormDialog>
  );
}

export function RunAgent(props: Props): ReactNode {
  return (
    <DialogButton
      icon={props.scheduled ? CalendarClock : Play}
      disabled={!props.agent.enabled}
      dialog={(close) => <RunDialog {...props} onClose={close} />}
    >
      {props.scheduled ? 'Schedule…' : 'Run now…'}
    </DialogButton>
  );
}
