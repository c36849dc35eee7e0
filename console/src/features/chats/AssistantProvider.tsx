import { type PropsWithChildren, type ReactNode, useEffect, useState } from 'react';
import { useLocation } from 'react-router';
import { ApiError, api } from '../../api/http';
import { useCan, useSession } from '../../api/session';
import { AssistantContext, type FieldToFill, type Subject } from '../../components/assistant';
import { toast } from '../../components/Toasts';
import { useUnsaved } from '../../lib/unsaved';
import { useChat } from './chats';
import { openerFor, quote } from './openers';
import { StateContext, type Unsent, useOnAssistantPage, usePlacement } from './state';

/** The screen widths at which assistant.css lets the panel cover the page. */
const NARROW = '(width < 1000px)';

async function suggest({ form, field, values }: FieldToFill): Promise<string> {
  const written = Object.entries(values).flatMap(([name, value]) =>
    typeof value === 'string' && value !== '' ? [[name, value] as const] : [],
  );
  const maxLength = field === 'name' || field === 'description' ? 255 : undefined;
  const body = { form, field, maxLength, values: Object.fromEntries(written) };
  return (await api.call('suggest-value', body)).value;
}

function Provide({ userId, children }: PropsWithChildren<{ userId: number }>): ReactNode {
  const [placement, place] = usePlacement(userId);
  const [unsent, setUnsent] = useState<Unsent>({ text: '', choices: {} });
  useUnsaved({ isUnsaved: () => unsent.text.trim() !== '', outlivesPage: true });
  const [wantsFocus, setWantsFocus] = useState(false);
  const onPage = useOnAssistantPage();

  const { error } = useChat(placement.chatId);
  useEffect(() => {
    if (error instanceof ApiError && error.status === 404) place({ chatId: undefined });
  }, [error, place]);

  const { pathname, search } = useLocation();
  const [pagePath, setPagePath] = useState('/');
  if (!onPage && pagePath !== pathname + search) setPagePath(pathname + search);
  useEffect(() => {
    if (pathname && matchMedia(NARROW).matches) place({ panel: 'closed' });
  }, [pathname, place]);

  function compose(text = ''): void {
    setUnsent((before) => ({ ...before, text: [before.text, text].filter(Boolean).join('\n\n') }));
    setWantsFocus(true);
    if (!onPage) place({ panel: 'open' });
  }

  async function ask(subject: Subject): Promise<void> {
    if (subject.type === 'text') return compose(quote(subject.text) + (subject.question ?? ''));
    const opener = await openerFor(subject);
    const choices = {
      ...(subject.type === 'object' && { objectId: subject.id }),
      ...(subject.type === 'incident' && { incidentId: subject.id }),
    };
    place({ chatId: undefined });
    setUnsent((before) => ({ ...before, choices }));
    compose(opener);
  }

  const askAbout = (subject: Subject): void =>
    void ask(subject).catch((error: Error) => toast(error.message, 'bad'));
  const tookFocus = (): void => setWantsFocus(false);
  return (
    <StateContext
      value={{ ...placement, place, pagePath, unsent, setUnsent, compose, wantsFocus, tookFocus }}
    >
      <AssistantContext value={{ askAbout, suggest }}>{children}</AssistantContext>
    </StateContext>
  );
}

export function AssistantProvider({ children }: PropsWithChildren): ReactNode {
  const { userId } = useSession();
  if (!useCan()('use-assistant')) return children;
  return (
    <Provide key={userId} userId={userId}>
      {children}
    </Provide>
  );
}
