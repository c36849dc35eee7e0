import { setTimeout as sleep } from 'node:timers/promises';
import { finish, useNocturne } from '../support/nocturne';
import { addOperator, raise } from './support';

const nocturne = useNocturne();
const ALARMS = 20;

test('from a major alarm to the model call of an operator that is past its minimum interval', async () => {
  const node = await nocturne.addHost();
  let calledAt = 0;
  const operator = await addOperator(nocturne, () => {
    calledAt = performance.now();
    return finish('Seen.', { nextRunSeconds: 3600 });
  });
  await operator.logged(1);

  const delays: number[] = [];
  for (let alarm = 1; alarm <= ALARMS; alarm++) {
    await operator.age(300);
    // Alarms that come closer together are taken as one batch.
    await sleep(500);
    const raisedAt = performance.now();
    await raise(nocturne, node.id, `Fault ${alarm}`);
    expect((await operator.logged(alarm + 1))[alarm].reason).toBe('alarm');
    delays.push(Math.round(calledAt - raisedAt));
  }
  delays.sort((a, b) => a - b);
  process.stdout.write(`median ${delays[ALARMS / 2]} ms, worst ${delays.at(-1)} ms\n`);
}, 120_000);
