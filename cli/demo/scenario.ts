import type { ItemOf } from '../../client';
import type { LabEstate } from '../../lab/demo/estate';
import { type ApiClient, print, promptUser } from '../client';
import { describeSeverity } from '../views/observation';
import { runNetworkFault } from './network-fault';
import { showRun, waitForItem } from './steps';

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
  const first = <Item>(list: () => Promise<Item[]>, wanted?: (item: Item) => boolean): Promise<Item> =>
    waitForItem(options.signal, list, wanted);
  const [web] = lab.webServers;

  await runNetworkFault(client, lab, options.signal);

  print('3. An operator starts watching the nodes.');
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

  print(`4. The kernel kills nginx on ${web.name}. Monitoring raises an alarm, which wakes the operator.`);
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
    `5. Proposal ${proposal.id}, on ${proposal.targets.map(({ name }) => name).join(', ')}: ${proposal.command}`,
  );
  print(`   ${proposal.reason}`);
  const approved = !options.ask || /^y/i.test(await promptUser('   Approve it? (y/n)'));
  await client.call(approved ? 'approve-call' : 'reject-call', { id: proposal.id });
  if (!approved) return print('   Rejected. Nothing was changed, and the operator will be told.');
  print(`   Approved${options.ask ? '' : ' by the demo, in your place'}.\n`);

  print('6. A follow-up task makes exactly that call, and checks the result.');
  await showRun(
    client,
    await first(
      () => client.list('list-runs', { kind: 'task' }),
      ({ id, endedAt }) => id > (proposal.runId ?? 0) && endedAt !== null,
    ),
  );

  print('7. The alarm clears, and the operator records the recovery.');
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

function showObservation(observation: ItemOf<'list-observations'>): void {
  const { id, object, title, evidence } = observation;
  print(`   Observation ${id} (${describeSeverity(observation)}) on ${object}: ${title}`);
  print(`${evidence.map((item) => `     ${item.type} ${item.id}: ${item.summary}`).join('\n')}\n`);
}
