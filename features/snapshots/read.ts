import pLimit from 'p-limit';
import { messageOf } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import { NoLinuxShell } from '../../core/devices/errors';
import { LINUX_PREFIX } from '../../core/devices/linux-shell';
import { definitionOf, type Platform } from '../../core/platforms';
import type { CommandReader } from '../../core/platforms/types/readers';
import type { NodeAccess, NodeState, PartName, StateReaders } from '../../core/platforms/types/state';
import type { Target } from '../../engine/gate/operation';
import { type Collector, givingUp, requireRead, wholeText } from '../inventory';
import { type Ask, inOneRequest, inOneVtysh, type Privilege, privilegeOf } from './shell-access';
import type { Snapshot } from './types';

/** How the node was read. What two different ways show of a host cannot be compared. */
export type Access = Privilege | 'cli';

export interface Reading {
  state: NodeState;
  access: Access;
  /** The parts that could not be read, each with the reason. They keep their stored data. */
  failed: Map<PartName, string>;
}

/** Left out while a run or a write is waiting. */
export const SLOW_PARTS: PartName[] = ['packages'];

type PartReaders = Partial<Record<PartName, () => Promise<unknown>>>;

/** A platform's own readers, and those that inventory and topology already have. */
function readersFor(platform: Platform, node: NodeAccess): PartReaders {
  const { readers, state } = definitionOf(platform);
  const rows = async <Row>(reader: CommandReader<Row> | undefined): Promise<Row[] | undefined> => {
    const text = reader && (await node.run(reader.command));
    return text === undefined ? undefined : reader?.parse(text.trimEnd());
  };
  const first = async <Row>(reader: CommandReader<Row> | undefined): Promise<Row | undefined> => {
    const found = await rows(reader);
    if (found?.length === 0) throw new Error(`The output of \`${reader?.command}\` was not understood`);
    return found?.[0];
  };
  const all: StateReaders = {
    system: () => first(readers.system),
    lldp: () => rows(readers.lldp),
    packages: () => rows(readers.software),
    // The inventory's addresses lack their prefix length.
    interfaces: async () => (await rows(readers.interfaces))?.map((port) => ({ ...port, addresses: [] })),
    ...state,
    ...(readers.configuration && { configuration: () => first(readers.configuration) }),
  };
  return Object.fromEntries(Object.entries(all).map(([part, read]) => [part, () => read(node)]));
}

/** Reads the parts of a snapshot. It never throws: a node that does not answer fails in every part. */
export async function readNode(
  collector: Collector,
  target: Target & { platform: Platform },
  previous: Snapshot | undefined,
  skipped: PartName[],
): Promise<Reading> {
  const { platform } = target;
  const lookBack: NodeAccess['previous'] = (part) => {
    const seenAt = previous?.seenAt[part];
    return seenAt
      ? { value: previous[part], minutes: (Date.now() - Date.parse(seenAt)) / 60_000 }
      : undefined;
  };
  const accessBy = (run: Ask, runAsRoot = run): NodeAccess => ({ run, runAsRoot, previous: lookBack });
  const typed = atTerminal(collector, target);
  const atCommandLine = async (): Promise<Reading> => ({
    ...(await readParts(readersFor(platform, accessBy(typed)), skipped)),
    access: 'cli',
  });
  if (!definitionOf(platform).runsOnServer) return atCommandLine();

  const shell = inShell(collector, target);
  let access: Access = 'user';
  let hasShell = true;
  const privilege = privilegeOf(`${target.id} ${target.endpoint}`, shell).then((found) => {
    access = found;
    return found;
  });
  const asRoot: Ask = async (command) => shell((await privilege) === 'sudo' ? `sudo ${command}` : command);
  const watched: Ask = (command) =>
    privilege
      .then(() => shell(command))
      .catch((error: unknown) => {
        if (error instanceof NoLinuxShell) hasShell = false;
        throw error;
      });

  const host = readersFor('linux', accessBy(watched, asRoot));
  const { system, configuration, bgp, ospfInterfaces, ospfNeighbours } = readersFor(
    platform,
    accessBy(inOneVtysh(watched, typed)),
  );
  const router = platform === 'linux' ? {} : { system, configuration, bgp, ospfInterfaces, ospfNeighbours };
  const reading = await readParts({ ...host, ...router }, skipped);
  return hasShell ? { ...reading, access } : atCommandLine();
}

function atTerminal(collector: Collector, target: Target): Ask {
  const oneAtATime = pLimit(1);
  const send = givingUp((command: string) => collector.send(target, command));
  return async (command) => {
    requireRead(collector, target.platform, command);
    const { ok, text } = await oneAtATime(() => send(command));
    // A routing daemon that is not running has no neighbours.
    if (text === '(no output)' || /^\S+ is not running/.test(text)) return '';
    if (text.includes('\n[Incomplete. ')) throw new Error(`\`${command}\` did not finish`);
    return ok ? wholeText({ ok, text }, command) : undefined;
  };
}

function inShell(collector: Collector, target: Target): Ask {
  const prefix = target.platform === 'linux' ? '' : LINUX_PREFIX;
  const send = inOneRequest(
    givingUp(async (script: string) => wholeText(await collector.send(target, prefix + script), 'Linux')),
  );
  return async (command) => {
    requireRead(collector, 'linux', command);
    return send(command);
  };
}

async function readParts(readers: PartReaders, skipped: PartName[]): Promise<Omit<Reading, 'access'>> {
  const state: Record<string, unknown> = {};
  const failed: Reading['failed'] = new Map();
  const wanted = (Object.keys(readers) as PartName[]).filter((part) => !skipped.includes(part));
  await Promise.all(
    wanted.map(async (part) => {
      try {
        const value = await readers[part]?.();
        if (value !== undefined) state[part] = value;
      } catch (error) {
        const reason = error instanceof SyntaxError ? `The ${part} were not understood` : messageOf(error);
        failed.set(part, shorten(reason, 300));
      }
    }),
  );
  return { state, failed };
}
