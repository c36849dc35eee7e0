import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { queryClient, useAction } from '../../api/queries';
import { useCan } from '../../api/session';
import { Button } from '../../components/Button';
import { type Option, Options } from '../../components/fields';
import { ObjectPicker } from '../../components/ObjectPicker';
import { toast } from '../../components/Toasts';
import { AttachmentsField } from '../knowledge/Attachments';
import type { Chat, Choices, Profile } from './chats';
import { useAssistant } from './state';

type Permission = Chat['permission'];

const PERMISSIONS: Record<Permission, { label: string; means: string }> = {
  ask: { label: 'Ask', means: 'Asks before every command' },
  auto: { label: 'Auto', means: 'Reads by itself, and asks before every change' },
  'go-nuts': { label: 'Go Nuts', means: 'In configuration mode, makes changes without asking' },
};

interface Choosing {
  /** Only a chat that does not exist yet has `documentIds`. */
  terms: Choices & { documentIds?: number[] };
  choose(changes: Choices): void;
}

/**
 * The settings for the next message. `settled` is false while a change is being saved, so that no message
 * is sent before it.
 */
export function useTerms({ modes }: Profile, chat: Chat | undefined): Choosing & { settled: boolean } {
  const { unsent, setUnsent } = useAssistant();
  const can = useCan();
  const { mutate, isPending, variables } = useAction(async (changes: Choices) => {
    if (!chat) return;
    const { id } = chat;
    queryClient.setQueryData(['get-chat', { id }], await api.call('edit-chat', { ...changes, id }));
  });
  if (chat) {
    return {
      terms: { ...chat, ...(isPending && variables) },
      choose: (changes) => mutate(changes, { onError: (error) => toast(error.message, 'bad') }),
      settled: !isPending,
    };
  }

  const { documents = [], ...choices } = unsent.choices;
  const documentIds = documents.map(({ id }) => id);
  const mode = modes.find(({ key }) => key === unsent.choices.mode) ?? modes[0];
  const ofMode = mode?.permission === 'go-nuts' && !can('go-nuts') ? 'auto' : mode?.permission;
  return {
    terms: { ...choices, documentIds, mode: mode?.key, permission: unsent.choices.permission ?? ofMode },
    choose(changes) {
      const reset = changes.mode ? { permission: undefined } : {};
      setUnsent((before) => ({ ...before, choices: { ...before.choices, ...reset, ...changes } }));
    },
    settled: true,
  };
}

function FirstDocuments(): ReactNode {
  const { unsent, setUnsent } = useAssistant();
  return (
    <AttachmentsField
      quiet
      value={unsent.choices.documents ?? []}
      onChange={(documents) =>
        setUnsent((before) => ({ ...before, choices: { ...before.choices, documents } }))
      }
    />
  );
}

interface SelectProps {
  label: string;
  value: string;
  options: Option[];
  onChange(value: string): void;
  title?: string;
  tone?: 'warn';
}

function Select({ label, value, options, onChange, title = label, tone }: SelectProps): ReactNode {
  return (
    <select
      aria-label={label}
      title={title}
      data-tone={tone}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    >
      <Options options={options} />
    </select>
  );
}

export function Selectors(props: Choosing & { profile: Profile; disabled: boolean }): ReactNode {
  const { profile, terms, choose, disabled } = props;
  const { permission = 'ask' } = terms;
  const can = useCan();
  const permissions = Object.entries(PERMISSIONS)
    .filter(([value]) => value !== 'go-nuts' || value === permission || can('go-nuts'))
    .map(([value, { label }]) => ({ value, label }));
  const providers = profile.providers.map((name) => ({ value: name, label: name }));
  return (
    <fieldset
      className="chat-selectors row small"
      aria-label="Settings for the next message"
      disabled={disabled}
    >
      <Select
        label="Mode"
        value={terms.mode ?? ''}
        options={profile.modes.map(({ key, name }) => ({ value: key, label: name }))}
        onChange={(mode) => choose({ mode })}
      />
      <Select
        label="Provider"
        value={terms.provider ?? ''}
        options={[{ value: '', label: 'Default provider' }, ...providers]}
        onChange={(provider) => choose({ provider: provider || null })}
      />
      <Select
        label="Permission"
        title={PERMISSIONS[permission].means}
        tone={permission === 'go-nuts' ? 'warn' : undefined}
        value={permission}
        options={permissions}
        onChange={(value) => choose({ permission: value as Permission })}
      />
      <ObjectPicker
        label="Context"
        value={terms.objectId ?? undefined}
        onChange={(object) => choose({ objectId: object?.id ?? null })}
      />
      {terms.documentIds && <FirstDocuments />}
      {terms.incidentId && (
        <Button icon={X} title="Clear" onClick={() => choose({ incidentId: null })}>
          Incident {terms.incidentId}
        </Button>
      )}
    </fieldset>
  );
}
