import { setTimeout as sleep } from 'node:timers/promises';
import type { ItemOf } from '../../client';
import type { LabEstate } from '../../lab/demo/estate';
import { type ApiClient, print, promptUser } from '../client';
import { describeSeverity } from '../views/observation';

const PATIENCE_MS = 300_000;

interface ScenarioOptions {
  /** Ask the person at the terminal to approve. */
  ask: boolean;
  signal: AbortSignal;
}

/** Drives the demo through the public API. Everything that it prints comes from the API or the lab's logs. */
export async function runDemoScenario(
  client: ApiClient,
  lab: LabEstate,
  options: ScenarioOptions,
): Promise<void> {
  const first = async <Item>(
    list: () => Promise<Item[]>,
    wanted: (item: Item) => boolean = () => true,
  ): Promise<Item> => {
    for (const giveUp = Date.now() + PATIENCE_MS; Date.now() < giveUp; ) {
      const item = (await list()).find(wanted);
      if (item) return item;
      await sleep(200, undefined, { signal: options.signal });
    }
    throw new Error('The demo gave up waiting for its next step');
  };
  const [web] = lab.webServers;

  print(`1. An operator starts watching ${lab.nodes.length} simulated nodes.`);
  const watch = {
    name: 'Night watch',
    scopeFilter: 'Everything',
    enabled: true,
    minInterval: 2,
    maxInterval: 3600,
  };
  await client.call('create-operator', watch);
  await showRun(
    client,
    await first(
      () => client.list('list-runs', { kind: 'operator' }),
      ({ endedAt }) => endedAt !== null,
    ),
  );

  print(`2. The kernel kills nginx on ${web.name}. Monitoring raises an alarm, which wakes the operator.`);
  web.breakNginx();
  const proposal = await first(() => client.list('list-approvals', { state: 'pending' }));
  await showRun(
    client,
    await first(
      () => client.list('list-runs'),
      ({ id, endedAt }) => id === proposal.runId && endedAt !== null,
    ),
  );
  for (const observation of await client.list('list-observations')) showObservation(observation);

  print(
    `3. Proposal ${proposal.id}, on ${proposal.targets.map(({ name }) => name).join(', ')}: ${proposal.command}`,
  );
  print(`   ${proposal.reason}`);
  const approved = !options.ask || /^y/i.test(await promptUser('   Approve it? (y/n)'));
  await client.call(approved ? 'approve-call' : 'reject-call', { id: proposal.id });
  if (!approved) return print('   Rejected. Nothing was changed, and the operator will be told.');
  print(`   Approved${options.ask ? '' : ' by the demo, in your place'}.\n`);

  print('4. A follow-up task makes exactly that call, and checks the result.');
  await showRun(
    client,
    await first(
      () => client.list('list-runs', { kind: 'task' }),
      ({ endedAt }) => endedAt !== null,
    ),
  );

  print('5. The alarm clears, and the operator records the recovery.');
  showObservation(
    await first(
      () => client.list('list-observations'),
      ({ recoveredAt }) => recoveredAt !== null,
    ),
  );
  const sent = lab.nodes
    .flatMap(({ server }) => server.executed)
    .filter((command) => command.includes(proposal.command ?? ''));
  print(`Times that the lab's own logs show the change: ${sent.length}.`);
}

async function showRun(client: ApiClient, { id }: { id: number }): Promise<void> {
  const run = await client.call('get-run', { id });
  for (const { name, arguments: input, status } of run.steps.flatMap(({ calls }) => calls)) {
    if (input.command) print(`   ${input.node}$ ${input.command}  (${status})`);
    else if (name !== 'finish-iteration') print(`   ${name}  (${status})`);
  }
  print(`   ${run.explanation}\n`);
  if (run.state === 'failed') throw new Error(`Run ${id} failed`);
}

function showObservation(observation: ItemOf<'list-observations'>): void {
  const { id, object, title, evidence } = observation;
  print(`   Observation ${id} (${describeSeverity(observation)}) on ${object}: ${title}`);
  print(`${evidence.map((item) => `     ${item.type} ${item.id}: ${item.summary}`).join('\n')}\n`);
}
