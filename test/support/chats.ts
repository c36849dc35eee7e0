import type { ReplyOf } from '../../client';
import type { LabRequest, LabScript } from '../../lab/model';
import { eventually } from './eventually';
import type { Nocturne } from './nocturne';

/** What the model has been sent since the user's latest message. */
export function sinceLastMessage({ messages }: LabRequest) {
  return messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
}

/** A chat whose every message reaches `answer`. */
export async function openChat(nocturne: Nocturne, answer: LabScript, choices = {}, client = nocturne.admin) {
  const { tag, requests } = nocturne.script(answer);
  const { id } = await client.call('create-chat', choices);

  async function send(message = 'Hello') {
    const { runId } = await client.call('send-message', { id, message: `${message} ${tag}` });
    const get = () => client.call('get-run', { id: runId });
    const once = (wanted: (run: ReplyOf<'get-run'>) => unknown) =>
      eventually(async () => {
        const run = await get();
        if (!wanted(run))
          throw new Error(`The turn is ${run.state}: ${run.explanation}\n${nocturne.log().slice(-1000)}`);
        return run;
      });
    return {
      runId,
      get,
      ended: () => once((run) => run.endedAt),
      approvals: async () => {
        const { approvalIds } = await once((run) => run.approvalIds.length > 0);
        return Promise.all(approvalIds.map((approvalId) => client.call('get-approval', { id: approvalId })));
      },
      question: async () => {
        const { questionIds } = await once((run) => run.questionIds.length > 0);
        return (await client.call('list-questions', { state: 'pending' })).items.find(
          (question) => question.id === questionIds[0],
        );
      },
    };
  }
  return { id, requests, send, say: async (message?: string) => (await send(message)).ended() };
}
