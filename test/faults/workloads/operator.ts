import { finish, replies } from '../../support/nocturne';
import { type Assignment, expectFields } from './assignment';

const PROPOSED = 'a change is proposed';
const RESTING = 'nothing is left to do';

/**
 * An operator that proposes a write, sleeps, and finds its memento. An approved proposal goes on as a task. The rejection
 * or the task's end wakes the operator once: for its second iteration, or for a third if that one has already begun.
 */
export async function operator(work: Assignment) {
  const { api, journal } = work.rig;
  const write = work.write();
  const propose = replies(work.readReply(), work.writeReply(write), finish('Asked.', { memento: PROPOSED }));
  work.script((request) => {
    const opening = request.messages[0].text;
    if (opening.includes('An operator proposed')) return work.conclude();
    if (!opening.includes(PROPOSED) && !opening.includes(RESTING)) return propose(request);
    if (write.verdict === 'reject') work.conclude();
    return finish('Resting.', { memento: RESTING, nextRunSeconds: 86_400 });
  });

  const pace = { minInterval: 1, maxInterval: 86_400 };
  const id = await work.create('operator', { name: work.job.name, enabled: true, ...pace });
  const executions = await work.until(async () => {
    const { items } = await api.call('list-executions', { id });
    return (
      items.some(({ reason, status }) => reason === 'decision' || status !== 'completed') && items.reverse()
    );
  });
  const resting = await api.call('get-operator', { id });
  await api.call('edit-operator', { id, enabled: false });
  // Another job's change can end in a critical alarm, which rightly wakes every operator.
  const reasons = executions.map(({ reason }) => reason).filter((reason) => reason !== 'alarm');
  const scheduled = reasons.slice(0, -1).slice(0, 2);
  expectFields(
    { ...resting, reasons, iterations: executions.map(({ iteration }) => iteration) },
    {
      memento: RESTING,
      reasons: [...scheduled.map(() => 'schedule'), 'decision'],
      iterations: executions.map((_, index) => index + 1),
      consecutiveFailures: 0,
    },
  );

  await work.until(async () => write.approvalIds.length > 0);
  if (write.verdict === 'reject') return;
  const followUp = await work.until(async () => {
    const { items } = await api.call('list-tasks');
    return items.find(({ description }) => journal.writeIn(description) === write);
  });
  journal.created.add(`task ${followUp.id}`);
  const ended = await work.ended('task', followUp.id);
  expectFields(ended, { state: 'completed', explanation: work.lastWords });
}
