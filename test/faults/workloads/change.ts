import type { DeviceState } from '../../../lab/network';
import type { Assignment } from './assignment';

const LINES = {
  ios: {
    show: 'show running-config',
    describe: (text: string) => ['interface GigabitEthernet0/1', `description ${text}`],
  },
  junos: {
    show: 'show configuration',
    describe: (text: string) => [`set interfaces ge-0/0/0 description ${text}`],
  },
};

/**
 * A change to one or two routers of its own, under their rollback timers. One in four has a post-check that fails.
 * A fault may make it roll back, but what it says of each router must be so.
 */
export async function change(work: Assignment, platform: keyof typeof LINES) {
  const { rig, dice, job } = work;
  const { show, describe } = LINES[platform];
  const write = work.write([]);
  for (const suffix of dice.oneIn(3) ? ['a', 'b'] : ['a']) {
    const name = `${job.name.replace('job', 'router')}${suffix}`;
    write.devices.push(await rig.addDevice({ name, platform, reservedFor: write.mark }));
  }
  const originals = write.devices.map(({ state }) => structuredClone(state!.running));
  const isDoomed = dice.oneIn(4);

  const id = await work.create('change', {
    title: job.name,
    nodes: write.devices.map(({ name }) => name),
    preChecks: [{ command: show, expect: 'not-contains', value: write.mark }],
    commands: describe(write.mark),
    postChecks: [{ command: show, expect: 'contains', value: isDoomed ? 'no such words' : write.mark }],
    rollback: describe('uplink'),
    timerMinutes: 2,
    settleSeconds: 0,
  });
  const { taskId } = await rig.api.callAt('submission', 'request-change', { id });
  rig.journal.created.add(`task ${taskId}`);
  rig.journal.tasksThatMayFail.add(taskId);
  await work.ended('task', taskId);

  const { state, nodes } = await rig.api.call('get-change', { id });
  const endings = { draft: 'rejected', failed: isDoomed ? 'failed, as planned' : 'given up after a fault' };
  job.outcome = endings[state] ?? state;
  const allowed = write.verdict === 'reject' ? ['draft'] : ['failed', ...(isDoomed ? [] : ['completed'])];
  if (!allowed.includes(state)) throw new Error(`Change ${id} is ${state}: ${JSON.stringify(nodes)}`);
  for (const [index, node] of nodes.entries()) {
    const untruth = untruthIn(node, write.devices[index].state!, originals[index], write.mark);
    if (untruth) throw new Error(`Change ${id} calls ${node.name} ${node.state}, but ${untruth}`);
  }
}

/** As text, since under jest a structured clone has other prototypes than its original. */
const isSame = (one: object, other: object) => JSON.stringify(one) === JSON.stringify(other);

function untruthIn(node: any, { running, saved, timer }: DeviceState, original: object, mark: string) {
  if (timer) return 'its timer is still running';
  if (node.state !== 'done') return isSame(running, original) ? undefined : 'it is not as it was';
  if (!JSON.stringify(running).includes(mark)) return 'it lacks the change';
  return node.unsaved || isSame(saved, running) ? undefined : 'it is not saved';
}
