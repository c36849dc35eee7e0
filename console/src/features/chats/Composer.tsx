import { skipToken } from '@tanstack/react-query';
import { ArrowUp, Square } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react';
import { useMatch } from 'react-router';
import { api } from '../../api/http';
import { queryClient, useApi, useSingleAction } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { Button } from '../../components/Button';
import { toast } from '../../components/Toasts';
import type { Chat, Profile, Showing } from './chats';
import { GoNuts } from './GoNuts';
import { QuickPrompts } from './QuickPrompts';
import { Selectors, useTerms } from './Selectors';
import { useAssistant } from './state';

interface Props extends Showing {
  profile: Profile;
  chat: Chat | undefined;
}

function Input({ onSend }: { onSend(): void }): ReactNode {
  const { unsent, setUnsent, wantsFocus, tookFocus } = useAssistant();
  const input = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!wantsFocus) return;
    input.current?.focus();
    input.current?.setSelectionRange(unsent.text.length, unsent.text.length);
    tookFocus();
  });
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    onSend();
  }
  return (
    <textarea
      ref={input}
      rows={2}
      aria-label="Message"
      placeholder="Describe what to troubleshoot…"
      value={unsent.text}
      onChange={({ target: { value } }) => setUnsent((before) => ({ ...before, text: value }))}
      onKeyDown={onKeyDown}
    />
  );
}

/** A terminal that is open behind another page is not what the user is asking about. */
function terminalOnScreen(): number | undefined {
  return Number(document.querySelector<HTMLElement>('[data-terminal]')?.dataset.terminal) || undefined;
}

/** The object whose page is open beside the assistant. The context of a chat stays as it was chosen. */
function useObjectOnScreen(): number | undefined {
  const object = Number(useMatch('/objects/:id/*')?.params.id);
  const { data, isError } = useApi('get-object', object ? { object } : skipToken);
  return isError ? undefined : data?.id;
}

export function Composer({ profile, chat, chatId, onSelect }: Props): ReactNode {
  const { unsent, setUnsent } = useAssistant();
  const { terms, choose, settled } = useTerms(profile, chat);
  const objectId = useObjectOnScreen();

  async function deliver(message: string): Promise<void> {
    const { id } = chat ?? (await api.call('create-chat', terms));
    try {
      await api.call('send-message', { id, message, objectId, terminal: terminalOnScreen() });
      // Keep any text that was typed while the message was being sent.
      setUnsent(({ text }) => ({
        text: text.startsWith(message) ? text.slice(message.length) : text,
        choices: {},
      }));
      await queryClient.invalidateQueries({ queryKey: ['get-chat', { id }] });
    } finally {
      if (!chat) onSelect(id);
    }
  }
  const sending = useSingleAction(deliver, ({ message }) => toast(message, 'bad'));
  const loaded = chat !== undefined || chatId === undefined;
  const ready = loaded && settled && !chat?.busy && !sending.isPending && unsent.text.trim() !== '';
  function send(): void {
    if (ready) sending.start(unsent.text);
  }

  return (
    <>
      {terms.permission === 'go-nuts' && <GoNuts until={profile.configurationMode.until} />}
      <div className="chat-input">
        <Input onSend={send} />
        <QuickPrompts />
        {chat?.busy ? (
          <ActionButton
            variant="danger"
            icon={Square}
            aria-label="Stop"
            action={() => api.call('stop-chat', { id: chat.id })}
          />
        ) : (
          <Button variant="primary" icon={ArrowUp} aria-label="Send" disabled={!ready} onClick={send} />
        )}
      </div>
      {/* A turn keeps the settings that it began with, so they cannot be changed while it runs. */}
      <Selectors profile={profile} terms={terms} choose={choose} disabled={!loaded || Boolean(chat?.busy)} />
    </>
  );
}
