import { replies } from '../../support/nocturne';
import { type Assignment, expectFields } from './assignment';

const FINDING = 'It needs a change.';

/** A chat of two turns: a look, then a write. */
export async function chat(work: Assignment) {
  const { api } = work.rig;
  work.script(replies(work.readReply(), { text: FINDING }, work.writeReply(), work.conclude));

  const id = await work.create('chat', { permission: 'auto' });
  for (const [message, explanation] of [
    [work.prompt, FINDING],
    ['Make it.', work.lastWords],
  ]) {
    const { runId } = await api.callAt('submission', 'send-message', { id, message });
    expectFields(await work.ended('run', runId), { state: 'completed', explanation });
  }
  expectFields({ turns: (await api.list('list-turns', { id })).length }, { turns: 2 });
}
