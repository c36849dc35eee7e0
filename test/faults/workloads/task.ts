import { call, finish, replies } from '../../support/nocturne';
import type { Write } from '../journal';
import { type Assignment, COMMANDS, expectFields } from './assignment';

const MEMENTO = 'the first iteration is over';

// Each script concludes twice, as a task that cites no evidence is asked once more.

/** A task of two iterations, so that it also depends on a timer and a memento. Each makes a write. */
export async function task(work: Assignment) {
  const carryOn = finish('Half done.', { nextRunSeconds: 1, memento: MEMENTO });
  const first = replies(work.readReply(), work.writeReply(), carryOn);
  const second = replies(work.writeReply(), work.conclude, work.conclude);
  work.script((request) => (request.messages[0].text.includes(MEMENTO) ? second : first)(request));

  const ended = await work.ended('task', await work.create('task', { prompt: work.prompt }));
  expectFields(ended, { state: 'completed', explanation: work.lastWords, iteration: 2 });
}

/** A task that sends one write to several nodes under one approval. */
export async function fleetTask(work: Assignment) {
  const { sharedDevices } = work.rig;
  const { platform } = work.dice.pick(sharedDevices);
  await rollOut(work, work.write(sharedDevices.filter((device) => device.platform === platform)));
}

/** The same for so many nodes that the write goes in waves. One in two fails on some node. */
export async function taskInWaves(work: Assignment) {
  const write = work.write(work.rig.rack);
  if (work.dice.oneIn(2)) write.failsOn = work.dice.pick(write.devices).name;
  await rollOut(work, write);
}

async function rollOut(work: Assignment, { mark, devices }: Write) {
  const nodes = devices.map(({ name }) => name);
  const commands = [COMMANDS[devices[0].platform].write(mark)];
  const change = call('execute-fleet-command', { nodes, commands });
  work.script(replies({ calls: [change] }, work.conclude, work.conclude));

  const ended = await work.ended('task', await work.create('task', { prompt: work.prompt }));
  expectFields(ended, { state: 'completed', explanation: work.lastWords, iteration: 1 });
}
