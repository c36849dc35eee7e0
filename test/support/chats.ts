import type { LabRequest, LabScript } from '../../lab/model';
import { eventually } from './eventually';
import type { Nocturne } from './nocturne';

/** What the model has been sent since the user's latest message. */
export function sinceLastMessage({ messages }: LabRequest) {
  return messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
}

/** A chat whose every message reaches `answer`. */
export async function openChat(nocturne: Nocturne, answer: LabScript, choices = {}, client = nocturne.admin) {
  const { ok } = nocturne;
  const { tag, requests } = nocturne.script(answer);
  const { id } = await ok(client.post('/v1/chats', choices));

  async function send(message = 'Hello') {
    const { runId } = await ok(client.post(`/v1/chats/${id}/messages`, { message: `${message} ${tag}` }));
    const get = () => ok(client.get(`/v1/runs/${runId}`));
    const once = (wanted: (run: any) => unknown) =>
      eventually(async () => {
        const run = await get();
        if (!wanted(run))
          throw new Error(`The turn is ${run.state}: ${run.explanation}\n${nocturne.log().slice(-1000)}`);
        return run;
      });
    return {
      runId: runId as number,
      get,
      ended: () => once((run) => run.endedAt),
      approvals: async () => {
        const { approvalIds } = await once((run) => run.approvalIds.length > 0);
        return Promise.all(
          (approvalIds as number[]).map((approvalId) => ok(client.get(`/v1/approvals/${approvalId}`))),
        );
      },
      question: async () => {
        const { questionIds } = await once((run) => run.questionIds.length > 0);
        return (await ok(client.get('/v1/questions?state=pending'))).items.find(
          (question) => question.id === questionIds[0],
        );
      },
    };
  }
  return { id: id as number, requests, send, say: async (message?: string) => (await send(message)).ended() };
}
