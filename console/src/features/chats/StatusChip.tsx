import type { ReactNode } from 'react';
import { useApi } from '../../api/queries';
import type { Run } from '../../api/types';
import { State } from '../../components/Badge';
import { useChat } from './chats';

function chipOf({ state, endedAt, approvalIds, questionIds, retrying }: Run): ReactNode {
  if (endedAt) return state === 'failed' && <State state="error" />;
  if (approvalIds.length > 0) return <State state="pending">Needs approval</State>;
  if (questionIds.length > 0) return <State state="pending">Needs an answer</State>;
  if (retrying) return <State state="unknown">Retrying</State>;
  return state === 'queued' ? <State state="queued" /> : <State state="running">Working</State>;
}

/** What a chat's last turn is doing. It follows no stream of its own, so it can be shown anywhere. */
export function StatusChip({ chatId }: { chatId: number | undefined }): ReactNode {
  const rootId = useChat(chatId).data?.lastRunId;
  const { data } = useApi(
    'list-runs',
    { rootId, limit: 1000 },
    { enabled: Boolean(rootId), live: ['runs', 'approvals', 'questions'] },
  );
  const run = data?.items.find(({ id }) => id === rootId);
  return run && chipOf(run);
}
