import { setTimeout as sleep } from 'node:timers/promises';
import type { ApprovalView } from '../../engine/gate/approval-views';
import type { RunSummary, StepView } from '../../engine/loop/run-views';
import type { Observation } from '../../engine/operators/observations';
import type { LabEstate } from '../../lab/demo/estate';
import { type ApiClient, print, promptUser } from '../client';
import { describeSeverity } from '../views/observation';

const PATIENCE_MS = 300_000;

interface Telling {
  /** Ask the person at the terminal to approve. */
  ask: boolean;
  signal: AbortSignal;
}

/** Sets things going through the public API, and reports what comes of them. Nothing that it prints is staged. */
export async function runDemoScenario(client: ApiClient, lab: LabEstate, telling: Telling): Promise<void> {
  const first = async <Item>(path: string, wanted: (item: Item) => boolean = () => true): Promise<Item> => {
    for (const giveUp = Date.now() + PATIENCE_MS; Date.now() < giveUp; ) {
      const item = (await client.get<{ items: Item[] }>(path)).items.find(wanted);
      if (item) return item;
      await sleep(200, undefined, { signal: telling.signal });
    }
    throw new Error(`The demo waited in vain for ${path}`);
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
  await client.post('/v1/operators', watch);
  await showRun(client, await first<RunSummary>('/v1/runs?kind=operator', ({ endedAt }) => endedAt !== null));

  print(`2. The kernel kills nginx on ${web.name}. Monitoring raises an alarm, which wakes the operator.`);
  web.breakNginx();
  const proposal = await first<ApprovalView>('/v1/approvals?state=pending');
  await showRun(
    client,
    await first<RunSummary>('/v1/runs', ({ id, endedAt }) => id === proposal.runId && endedAt !== null),
  );
  for (const observation of await client.list<Observation>('/v1/observations')) showObservation(observation);

  print(
    `3. Proposal ${proposal.id}, on ${proposal.targets.map(({ name }) => name).join(', ')}: ${proposal.command}`,
  );
  print(`   ${proposal.reason}`);
  const approved = !telling.ask || /^y/i.test(await promptUser('   Approve it? (y/n)'));
  await client.post(`/v1/approvals/${proposal.id}/${approved ? 'approve' : 'reject'}`);
  if (!approved) return print('   Rejected. Nothing was changed, and the operator will be told.');
  print(`   Approved${telling.ask ? '' : ' by the demo, in your place'}.\n`);

  print('4. A follow-up task makes exactly that call, and checks the result.');
  await showRun(client, await first<RunSummary>('/v1/runs?kind=task', ({ endedAt }) => endedAt !== null));

  print('5. The alarm clears, and the operator records the recovery.');
  showObservation(await first<Observation>('/v1/observations', ({ recoveredAt }) => recoveredAt !== null));
  const sent = lab.nodes
    .flatMap(({ server }) => server.executed)
    .filter((command) => command.includes(proposal.command ?? ''));
  print(`Times that the lab's own logs show the change: ${sent.length}.`);
}

async function showRun(client: ApiClient, { id }: RunSummary): Promise<void> {
  const run = await client.get<RunSummary & { steps: StepView[] }>(`/v1/runs/${id}`);
  for (const { name, arguments: input, status } of run.steps.flatMap(({ calls }) => calls)) {
    if (input.command) print(`   ${input.node}$ ${input.command}  (${status})`);
    else if (name !== 'finish-iteration') print(`   ${name}  (${status})`);
  }
  print(`   ${run.explanation}\n`);
  if (run.state === 'failed') throw new Error(`Run ${id} failed`);
}

function showObservation(observation: Observation): void {
  const { id, object, title, evidence } = observation;
  print(`   Observation ${id} (${describeSeverity(observation)}) on ${object}: ${title}`);
  print(`${evidence.map((item) => `     ${item.type} ${item.id}: ${item.summary}`).join('\n')}\n`);
}
