import { createLinuxHost } from '../../../lab/linux';
import { createNetworkDevice, type DeviceState } from '../../../lab/network';
import { type LabDevice, startLabSsh } from '../../../lab/ssh';
import type { Dice } from '../dice';
import { type Journal, markIn } from '../journal';
import type { Moments } from '../moments';
import { SECRETS } from './secrets';

const LOGIN = { username: 'ops', password: SECRETS.sshPassword };

export const COMMAND_TIMEOUT_SECONDS = 8;
/** It outlasts that timeout, the heartbeat (7 s) and the workflow task (10 s). */
export const LONG_WRITE_MS = 11_000;

/** The lines with which a change starts and stops its timer, undoes itself and saves. They have no room for a mark. */
const PHASE_LINE =
  /^(configure (terminal revert|confirm|revert now|session \S+ \w)|write memory|commit|rollback 1|abort trial|save$)/;

/** Whatever it is asked, it also prints two secrets, one of them with nothing to say that it is one. */
function leakyHost(name: string, journal: Journal): LabDevice {
  const host = createLinuxHost(name);
  return {
    attach: host.attach,
    exec(command) {
      const printed = host.exec(command);
      const leak = `DB_PASSWORD=${SECRETS.inHostOutput}\n${SECRETS.sshPassword}\n`;
      const exitCode = journal.writeIn(command)?.failsOn === name ? 1 : printed.exitCode;
      return { ...printed, stdout: printed.stdout + leak, exitCode };
    },
  };
}

export type Platform = 'linux' | 'ios' | 'junos' | 'eos' | 'vrp';
export type Device = Awaited<ReturnType<typeof startDevice>>;

interface Description {
  name: string;
  platform: Platform;
  /** It serves one change, so every line that changes it is this mark's. */
  reservedFor?: string;
  /** Faults can strike one of its lines in this many. Otherwise long work would seldom get as far as its last lines. */
  exposedOneIn?: number;
}

export async function startDevice(
  { name, platform, reservedFor, exposedOneIn = reservedFor ? 2 : 1 }: Description,
  { dice, journal, moments }: { dice: Dice; journal: Journal; moments: Moments },
) {
  const latency = dice.for(name);
  const markOf = (line: string) => markIn(line) ?? (PHASE_LINE.test(line) ? reservedFor : undefined);

  function faultFor(line: string) {
    const write = journal.writes.get(markOf(line) ?? '');
    const isSpared = !latency.oneIn(exposedOneIn);
    const sabotage = isSpared ? undefined : moments.pass(write ? 'write' : 'read', write?.mark ?? line);
    if (write) write.arrivedAt ??= Date.now();
    if (sabotage === 'drop-before' || sabotage === 'drop-after') return { kind: sabotage };
    if (!write) return undefined;

    // A write takes a while, and takes effect even if its sender dies meanwhile.
    const delayMs = sabotage === 'hold' ? LONG_WRITE_MS : latency.between(20, 400);
    journal.onTheWire.add(write.mark);
    setTimeout(() => journal.onTheWire.delete(write.mark), delayMs);
    return { kind: 'slow' as const, delayMs };
  }

  const device: LabDevice & { state?: DeviceState } =
    platform === 'linux' ? leakyHost(name, journal) : createNetworkDevice(platform, { hostname: name });
  const { port, executed, close } = await startLabSsh(device, { ...LOGIN, faultFor });
  const node = { class: 'node', name, platform, address: '127.0.0.1', ssh: { ...LOGIN, port } };
  return { name, platform, reservedFor, node, state: device.state, log: executed, markOf, close };
}
