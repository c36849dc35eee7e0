import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { RealLab } from '../../../lab/real';
import { markIn } from '../journal';
import type { Device } from '../rig/devices';
import type { Assignment } from './assignment';
import { carryOut } from './change';

const [OLD_TEXT, NEW_TEXT] = ['port 161\n', 'port 1161\n'];

/**
 * A change to a real Linux host of its own, under the timer on that host. Its script and its rollback log each run.
 * Every second one also edits a file.
 */
export async function hostChange(work: Assignment) {
  const { rig, dice, job } = work;
  const write = work.write([]);
  const { mark } = write;
  const lab = new RealLab();
  const host = await lab.addNode(job.name.replace('job', 'host'));
  const { name } = host;
  const root = `/proc/${host.pid}/root`;
  const log: string[] = [];
  const node = { class: 'node', name, platform: 'linux', address: '127.0.0.1', ssh: host.ssh };
  const markOf = (line: string) => markIn(line) ?? mark;
  const device = { name, platform: 'linux', reservedFor: mark, node, log, markOf, close: () => lab.stop() };
  write.devices.push(await rig.add(device as unknown as Device));

  const isDoomed = dice.oneIn(4);
  const files = dice.oneIn(2) ? [{ path: '/tmp/app.conf', edits: [{ find: '161', replace: '1161' }] }] : [];
  await host.sh(`printf '${OLD_TEXT}' >/tmp/app.conf`);
  const { id, nodes } = await carryOut(work, write, isDoomed, {
    nodes: [name],
    files,
    preChecks: [{ command: 'ls /tmp', expect: 'not-contains', value: 'changed' }],
    commands: [`echo ${mark} >>/tmp/log`, `sleep ${dice.between(0, 3)}`, 'touch /tmp/changed'],
    rollback: ['echo rollback >>/tmp/log', 'rm -f /tmp/changed'],
    postChecks: [{ command: 'ls /tmp', expect: 'contains', value: isDoomed ? 'no such words' : 'changed' }],
  });

  if (existsSync(`${root}/tmp/log`)) log.push(...readFileSync(`${root}/tmp/log`, 'utf8').trim().split('\n'));
  if (log.length > 0) write.arrivedAt ??= Date.now();
  const isChanged = existsSync(`${root}/tmp/changed`);
  const isArmed = readdirSync(`${root}/var/tmp`).some((folder) =>
    existsSync(`${root}/var/tmp/${folder}/armed`),
  );
  const text = readFileSync(`${root}/tmp/app.conf`, 'utf8');
  await lab.stop();
  const { state } = nodes[0];
  const expectedText = state === 'done' && files.length > 0 ? NEW_TEXT : OLD_TEXT;
  if (isChanged !== (state === 'done') || text !== expectedText || (isArmed && state !== 'untouched'))
    throw new Error(
      `Change ${id} calls ${name} ${state}, but the host shows ${JSON.stringify({ isChanged, isArmed, text })}`,
    );
}
