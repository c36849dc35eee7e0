import type { InputOf } from '../../../client';
import type { DeviceState } from '../../../lab/network';
import type { Write } from '../journal';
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
  eos: {
    show: 'show running-config',
    describe: (text: string) => ['interface Ethernet1', `description ${text}`],
  },
  vrp: {
    show: 'display current-configuration',
    describe: (text: string) => ['interface GE1/0/1', `description ${text}`],
  },
};

/**
 * A change to one or two routers of its own, under their rollback timers. One in four has a post-check that fails.
 * With two platforms it has a step for each, sends a secret, and must end the same way on both.
 * A fault may make it roll back, but what it says of each router must be so.
 */
export async function change(work: Assignment, platforms: (keyof typeof LINES)[]) {
  const { rig, dice, job } = work;
  const inSteps = platforms.length > 1;
  const write = work.write([]);
  for (const [index, platform] of (!inSteps && dice.oneIn(3)
    ? [...platforms, ...platforms]
    : platforms
  ).entries()) {
    const name = `${job.name.replace('job', 'router')}${'ab'[index]}`;
    write.devices.push(await rig.addDevice({ name, platform, reservedFor: write.mark }));
  }
  const originals = write.devices.map(({ state }) => structuredClone(state!.running));
  const isDoomed = dice.oneIn(4);

  const parts = platforms.map((platform) => {
    const { show, describe } = LINES[platform];
    const nodes = write.devices.filter((device) => device.platform === platform).map(({ name }) => name);
    const commands = describe(inSteps ? `${write.mark}_{{secret:word}}` : write.mark);
    return {
      check: { command: show, node: inSteps ? nodes[0] : undefined },
      step: { nodes, commands, rollback: describe('uplink') },
    };
  });
  const steps = parts.map(({ step }) => step);

  const { id, nodes } = await carryOut(work, write, isDoomed, {
    ...(inSteps ? { steps } : steps[0]),
    preChecks: parts.map(({ check }) => ({ ...check, expect: 'not-contains', value: write.mark })),
    postChecks: parts.map(({ check }) => ({
      ...check,
      expect: 'contains',
      value: isDoomed ? 'no such words' : write.mark,
    })),
    commitTimer: true,
  });
  if (inSteps && new Set(nodes.map((node) => node.state === 'done')).size > 1)
    throw new Error(`Change ${id} was left half done: ${JSON.stringify(nodes)}`);
  for (const [index, node] of nodes.entries()) {
    const untruth = untruthIn(node, write.devices[index].state!, originals[index], write.mark);
    if (untruth) throw new Error(`Change ${id} calls ${node.name} ${node.state}, but ${untruth}`);
  }
}

/** Submits the plan, waits for its end, and throws if that is not an end that it may have. */
export async function carryOut(
  work: Assignment,
  write: Write,
  isDoomed: boolean,
  plan: Omit<InputOf<'create-change'>, 'title'>,
) {
  const { rig, job } = work;
  const id = await work.create('change', { title: job.name, timerMinutes: 2, settleSeconds: 0, ...plan });
  const { taskId } = await rig.api.callAt('submission', 'request-change', { id });
  rig.journal.created.add(`task ${taskId}`);
  rig.journal.tasksThatMayFail.add(taskId);
  await work.ended('task', taskId);

  const { state, nodes } = await rig.api.call('get-change', { id });
  const endings = { draft: 'rejected', failed: isDoomed ? 'failed, as planned' : 'given up after a fault' };
  job.outcome = endings[state] ?? state;
  const allowed = write.verdict === 'reject' ? ['draft'] : ['failed', ...(isDoomed ? [] : ['completed'])];
  if (!allowed.includes(state)) throw new Error(`Change ${id} is ${state}: ${JSON.stringify(nodes)}`);
  return { id, nodes };
}

/** As text, since under jest a structured clone has other prototypes than its original. */
const isSame = (one: object, other: object) => JSON.stringify(one) === JSON.stringify(other);

function untruthIn(node: any, { running, saved, timer }: DeviceState, original: object, mark: string) {
  if (timer) return 'its timer is still running';
  if (node.state !== 'done') return isSame(running, original) ? undefined : 'it is not as it was';
  if (!JSON.stringify(running).includes(mark)) return 'it lacks the change';
  return node.unsaved || isSame(saved, running) ? undefined : 'it is not saved';
}
