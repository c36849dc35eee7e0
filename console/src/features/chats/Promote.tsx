import { ListPlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import type { InputOf } from '../../api/types';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { SelectField, TextField } from '../../components/fields';
import { Loaded, Notice } from '../../components/states';
import { useAgentOptions } from '../agents/agents';
import type { Chat } from './chats';
import { useAssistant } from './state';

type Mode = NonNullable<InputOf<'promote-chat'>['mode']>;

const MODES: { value: Mode; label: string }[] = [
  { value: 'latest', label: 'Your latest message' },
  { value: 'context', label: 'Your latest message and the conversation' },
  { value: 'custom', label: 'A prompt of your own' },
];

function PromoteDialog({ chat, onClose }: { chat: Chat; onClose(): void }): ReactNode {
  const navigate = useNavigate();
  const { place } = useAssistant();
  const { values, field } = useForm({ mode: 'latest' as Mode, agentId: '' });
  const { mode, agentId } = values;
  const [edited, setEdited] = useState<Partial<Record<Mode, string>>>({});
  const proposed = useApi('propose-chat-task', { id: chat.id, mode }, { live: [] });
  const agents = useAgentOptions({ enabled: true });
  const prompt = edited[mode] ?? proposed.data?.prompt;

  async function start(): Promise<void> {
    const task = await api.call('promote-chat', {
      id: chat.id,
      mode,
      prompt,
      agentId: Number(agentId) || undefined,
    });
    place({ panel: 'open' });
    await navigate(`/tasks/${task.id}`);
  }
  return (
    <FormDialog
      title="Promote to a background task"
      submit="Start the task"
      onSubmit={start}
      onClose={onClose}
    >
      <div className="columns">
        <SelectField label="Start from" options={MODES} {...field('mode')} />
        <SelectField
          label="Agent"
          options={[{ value: '', label: 'None' }, ...agents]}
          {...field('agentId')}
        />
      </div>
      <Loaded query={proposed}>
        {({ suspect }) => (
          <>
            {suspect && <Notice tone="warn">{suspect}</Notice>}
            <TextField
              label="Task prompt"
              hint="It runs with your rights, and asks before it changes anything."
              name="prompt"
              rows={8}
              required
              value={prompt ?? ''}
              onChange={(text) => setEdited({ ...edited, [mode]: text })}
            />
          </>
        )}
      </Loaded>
    </FormDialog>
  );
}

export function Promote({ chat }: { chat: Chat }): ReactNode {
  return (
    <DialogButton
      variant="quiet"
      icon={ListPlus}
      aria-label="Promote to a background task"
      dialog={(close) => <PromoteDialog chat={chat} onClose={close} />}
    />
  );
}
