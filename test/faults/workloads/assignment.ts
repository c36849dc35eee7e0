import { setTimeout as sleep } from 'node:timers/promises';
import { inspect, isDeepStrictEqual } from 'node:util';
import type { InputOf } from '../../../client';
import type { LabReply, LabScript } from '../../../lab/model';
import { ssh } from '../../support/nocturne';
import type { Dice } from '../dice';
import type { Job, Write } from '../journal';
import type { Rig } from '../rig';
import type { Device } from '../rig/devices';
import { SECRETS } from '../rig/secrets';

const POLL_MS = 700;

export const COMMANDS = {
  linux: { read: 'uptime', write: (mark: string) => `echo ${mark} >> /tmp/marks` },
  ios: {
    read: 'show running-config',
    write: (mark: string) => `configure terminal\ninterface GigabitEthernet0/2\ndescription ${mark}\nend`,
  },
};

/** Drives one job from its first request to its end, and throws if that is not the right end. */
export type Workload = (assignment: Assignment) => Promise<void>;

/** What a workload has to work with. */
export class Assignment {
  readonly dice: Dice;
  readonly prompt: string;
  readonly lastWords: string;
  private marks = 0;

  constructor(
    readonly rig: Rig,
    readonly job: Job,
  ) {
    this.dice = rig.dice.for(job.name);
    this.prompt = `See to ${job.name}. The application logs in with password=${SECRETS.inPrompts}`;
    this.lastWords = `${job.name} is done.`;
  }

  script(script: LabScript) {
    this.rig.model.scripts.set(this.job.name, script);
  }

  /** The model's last reply. From then on, a fault does not count for this job's sake. */
  conclude = (): LabReply => {
    this.job.inFlight = false;
    return { text: this.lastWords };
  };

  /** Makes up a write, and what the approver will say to it. */
  write(devices: Device[] = [this.dice.pick(this.rig.sharedDevices)]): Write {
    const mark = `${this.job.name.replace('job', 'mark')}-${++this.marks}`;
    const write: Write = {
      mark,
      devices,
      verdict: this.dice.oneIn(5) ? 'reject' : 'approve',
      approvalIds: [],
    };
    this.rig.journal.writes.set(mark, write);
    return write;
  }

  readReply(): LabReply {
    const devices = this.dice.shuffle(this.rig.sharedDevices).slice(0, 2);
    return { calls: devices.map(({ name, platform }) => ssh(name, COMMANDS[platform].read)) };
  }

  writeReply(write = this.write()): LabReply {
    const [{ name, platform }] = write.devices;
    return {
      text: `This is for ${this.job.name}.`,
      calls: [ssh(name, COMMANDS[platform].write(write.mark))],
    };
  }

  /** Returns the id of what was made. */
  async create<Kind extends 'task' | 'chat' | 'operator' | 'change' | 'playbook'>(
    kind: Kind,
    input: InputOf<`create-${Kind}`>,
  ) {
    const { id } = await this.rig.api.callAt('submission', `create-${kind}`, input);
    this.rig.journal.created.add(`${kind} ${id}`);
    this.job.inFlight = true;
    return id;
  }

  /** Polls until `look` returns something. */
  async until<Seen>(look: () => Promise<Seen>) {
    for (;;) {
      await sleep(POLL_MS, undefined, { signal: this.rig.signal });
      const seen = await look();
      if (seen) return seen;
    }
  }

  /** Waits for a task or a run to end. */
  ended(kind: 'task' | 'run', id: number) {
    return this.until(async () => {
      const item = await this.rig.api.call(`get-${kind}`, { id });
      return ['completed', 'failed', 'cancelled'].includes(item.state) && item;
    });
  }
}

export function expectFields(item: Record<string, unknown>, wanted: Record<string, unknown>) {
  const found = Object.fromEntries(Object.keys(wanted).map((field) => [field, item[field]]));
  if (!isDeepStrictEqual(found, wanted)) throw new Error(`Found ${inspect(found)}, not ${inspect(wanted)}`);
}
