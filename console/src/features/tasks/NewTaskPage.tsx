import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import type { InputOf, Slot } from '../../api/types';
import { useSuggest } from '../../components/assistant';
import { Form, useForm } from '../../components/Form';
import { CheckField, NumberField, SelectField, TextField } from '../../components/fields';
import { Card, Page } from '../../components/Page';
import { SlotField } from '../../components/SlotField';
import { useAgentOptions } from '../agents/agents';
import { AttachmentsField } from '../knowledge/Attachments';
import type { DocumentRow } from '../knowledge/parts';
import { TASKS } from './tasks';

const REPEATS = [
  { value: 'once', label: 'Once' },
  { value: 'interval', label: 'At an interval' },
  { value: 'cron', label: 'By cron' },
] as const;

const INITIAL = {
  prompt: '',
  description: '',
  repeat: 'once' as (typeof REPEATS)[number]['value'],
  minutes: 60,
  cron: '',
  timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  startAt: '',
  modelSlot: 'background' as Slot,
  agentId: '',
  private: false,
  documents: [] as DocumentRow[],
};

function toInput({
  prompt,
  description,
  modelSlot,
  startAt,
  repeat,
  minutes,
  cron,
  timezone,
  agentId,
}: typeof INITIAL): InputOf<'create-task'> {
  const schedules = { once: {}, interval: { intervalSeconds: minutes * 60 }, cron: { cron, timezone } };
  return {
    prompt,
    description: description || undefined,
    modelSlot,
    agentId: agentId ? Number(agentId) : undefined,
    startAt: startAt ? new Date(startAt).toISOString() : undefined,
    ...schedules[repeat],
  };
}

export default function NewTaskPage(): ReactNode {
  const navigate = useNavigate();
  const { values, field } = useForm(INITIAL);
  const suggest = useSuggest('task', values);
  const agents = useAgentOptions({ enabled: true });
  const create = async (): Promise<void> => {
    const documentIds = values.documents.map((document) => document.id);
    const { id } = await api.call('create-task', {
      ...toInput(values),
      documentIds,
      private: values.private,
    });
    await navigate(`/tasks/${id}`);
  };
  return (
    <Page title="New task" parent={TASKS} narrow>
      <Card>
        <Form submit="Create" onSubmit={create} onCancel={() => navigate(TASKS.to)}>
          <TextField
            label="What to do"
            hint="It runs with your rights, and asks before it changes anything."
            placeholder="The web service on web-1 is down: find out why and fix it."
            rows={6}
            required
            autoFocus
            suggest={suggest('prompt')}
            {...field('prompt')}
          />
          <TextField
            label="Title"
            hint="Optional."
            maxLength={255}
            suggest={suggest('description')}
            {...field('description')}
          />
          <div className="columns">
            <SelectField label="Runs" options={REPEATS} {...field('repeat')} />
            <TextField
              label="Not before"
              hint="Optional. In your own time zone."
              type="datetime-local"
              {...field('startAt')}
            />
            <SlotField {...field('modelSlot')} />
            {agents.length > 0 && (
              <SelectField
                label="Agent"
                options={[{ value: '', label: 'None' }, ...agents]}
                {...field('agentId')}
              />
            )}
          </div>
          {values.repeat === 'interval' && (
            <NumberField label="Minutes between runs" min={1} {...field('minutes')} />
          )}
          {values.repeat === 'cron' && (
            <div className="columns">
              <TextField
                label="Cron expression"
                hint="0 2 * * * is every night at 02:00."
                required
                {...field('cron')}
              />
              <TextField label="Time zone" required {...field('timezone')} />
            </div>
          )}
          <CheckField
            label="Private"
            hint="Colleagues who can read all that you can will not see it."
            {...field('private')}
          />
          <AttachmentsField {...field('documents')} />
        </Form>
      </Card>
    </Page>
  );
}
