import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useCan, useSession } from '../../api/session';
import type { RunDetail } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { useAssistant } from './state';

function Continue({ run }: { run: RunDetail }): ReactNode {
  const { place, compose } = useAssistant();
  const { userName } = useSession();
  const own = run.kind === 'chat' && run.user === userName;
  async function open(): Promise<void> {
    const chat = await (own
      ? api.call('get-chat', { id: run.subjectId })
      : api.call('create-chat', { runId: run.id }));
    place({ chatId: chat.id });
    compose();
  }
  if (!own && !run.endedAt) return null;
  return (
    <div>
      <ActionButton icon={MessagesSquare} action={open}>
        {own ? 'Open its chat' : 'Continue this run as a chat'}
      </ActionButton>
    </div>
  );
}

export default function ContinueRun({ run }: { run: RunDetail }): ReactNode {
  return useCan()('use-assistant') && <Continue run={run} />;
}
