import { replies, useNocturne } from '../support/nocturne';
import { addAgent } from './support';

const nocturne = useNocturne();

async function medianMs(request: () => Promise<unknown>) {
  const times: number[] = [];
  for (let round = 0; round < 5; round++) {
    const start = performance.now();
    await request();
    times.push(performance.now() - start);
  }
  return Math.round(times.sort((a, b) => a - b)[2]!);
}

test('history and usage at 1,000 and 100,000 runs', async () => {
  const { db, ok, admin } = nocturne;
  const [user, approver] = [await nocturne.addUser(['use-assistant']), await nocturne.addUser(['approve'])];
  const agent = await addAgent(nocturne, replies(), {}, user);
  const reply = {
    kind: 'reply',
    provider: 'lab',
    model: 'm',
    usage: { inputTokens: 9, cachedTokens: 0, outputTokens: 1 },
  };
  let total = 0;
  for (const size of [1000, 100_000]) {
    for (; total < size; total += 1000) {
      await db.run`
        with made as (
          insert into runs (kind, subject_id, iteration, user_id, agent_id, instructions, system, model, limits, on_write,
            permission, skills, withheld, state, created_at, ended_at)
          select 'task', n, 1, ${user.id}, ${agent.id}, '', repeat('x', 1500), '{}', '{}', 'wait', 'auto', '{}', '{}', 'completed',
            now() - make_interval(days => n % 30), now() from generate_series(1, 1000) n returning id, created_at)
        insert into steps select id, 1, ${JSON.stringify(reply)}, created_at from made`;
    }
    await db.run`analyze`;
    const rows: string[] = [];
    for (const path of ['history', 'history?trigger=alert', 'usage', 'usage/today']) {
      const [asAdmin, asApprover] = [
        await medianMs(() => ok(admin.get(`/v1/${path}`))),
        await medianMs(() => ok(approver.get(`/v1/${path}`))),
      ];
      rows.push(`${size} runs, ${path}: admin ${asAdmin} ms, approver ${asApprover} ms`);
    }
    console.log(rows.join('\n'));
    expect((await ok(admin.get('/v1/usage'))).total.tokens).toBe(size * 10);
  }
}, 300_000);
