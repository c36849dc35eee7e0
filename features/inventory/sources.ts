import { pluralize } from '../../core/common/text';
import { commandRules } from '../../core/devices/command-rules';
import { type CommandRule, classify } from '../../core/devices/policy';
import type { Platform } from '../../core/platforms';
import type { CommandReader } from '../../core/platforms/types/readers';
import { nodesWithSnmp, snmpWalk } from '../../core/snmp';
import { readSetting } from '../../core/store/settings';
import { TRUNCATED } from '../../engine/gate/commands';
import type { CallContext, SendResult, Target } from '../../engine/gate/operation';
import { commandSender } from '../ssh';
import { keepNodeSecrets } from './node-secrets';
import type { InventoryPart, Walker } from './part';

const MAX_OUTPUT_BYTES = 8 * 2 ** 20;

export interface Collector {
  context: CallContext;
  send(target: Target, command: string): Promise<SendResult>;
  rules: CommandRule[];
  /** The commands that were classified as reads, so that this is done once for all nodes. */
  reads: Set<string>;
  withSnmp: Set<number>;
}

export async function collectorFor(context: CallContext): Promise<Collector> {
  const { db, assessment } = context;
  const ids = (assessment.targets ?? []).map(({ id }) => id);
  return {
    context,
    send: await commandSender(context, {
      maxBytes: MAX_OUTPUT_BYTES,
      onRead: (...read) => keepNodeSecrets(context, ...read),
    }),
    rules: await readSetting(db, commandRules),
    reads: new Set(),
    withSnmp: new Set(await nodesWithSnmp(db, ids)),
  };
}

export function requireRead(
  { rules, reads }: Collector,
  platform: Platform | undefined,
  command: string,
): void {
  const key = `${platform} ${command}`;
  if (!reads.has(key) && classify(platform ?? null, command, rules).class !== 'read-only')
    throw new Error(`The command rules do not let \`${command}\` run unasked`);
  reads.add(key);
}

/** The text of an answer, unless it was cut short. */
export function wholeText({ text }: SendResult, subject: string): string {
  if (!text.includes(TRUNCATED)) return text;
  throw new Error(`${subject}: the output passed the size limit of ${MAX_OUTPUT_BYTES / 2 ** 20} MiB`);
}

/** A new node has no platform yet. This logs in to find it, and stores it. */
export async function detectPlatform(
  context: CallContext,
  target: Target,
): Promise<{ platform?: Platform; problem?: string }> {
  let { platform } = target;
  if (platform) return { platform };
  const { text } = await context.send(target, async (_, signal) => {
    const check = await context.devices.check(target.id, signal);
    platform = check.platform ?? undefined;
    return { ok: check.login, text: check.problem ?? '' };
  });
  return platform ? { platform } : { problem: `Its platform could not be detected. ${text}` };
}

/** Returns the ways to read a part from this node, the better first. */
export function sourcesOf(
  collector: Collector,
  target: Target,
): (part: InventoryPart) => (() => Promise<unknown[]>)[] {
  const { context, withSnmp } = collector;
  const send = givingUp((command: string) => collector.send(target, command));
  const walk = givingUp(walkerOf(context, target));

  async function byCommand(
    part: InventoryPart,
    { command, parse }: CommandReader<unknown>,
  ): Promise<unknown[]> {
    requireRead(collector, target.platform, command);
    const { ok, text } = await send(command);
    if (!ok) throw new Error(`${part.name}: ${outputTail(text)}`);
    const rows = parse(wholeText({ ok, text }, part.name));
    if (rows.length > 0 || part.saysNone?.(text)) return rows;
    throw new Error(`${part.name}: the output of \`${command}\` was not understood`);
  }

  async function bySnmp(part: InventoryPart): Promise<unknown[]> {
    const rows = await part.snmp?.(walk);
    // An empty table looks the same as a table that the agent does not have, or hides from this login.
    if (!rows?.length) throw new Error(`${part.name}: SNMP gave nothing`);
    return rows;
  }

  return (part) => {
    const reading = target.platform && part.commands[target.platform];
    return [
      ...(reading ? [() => byCommand(part, reading)] : []),
      ...(part.snmp && withSnmp.has(target.id) ? [() => bySnmp(part)] : []),
    ];
  };
}

/** The device's error message, without the line that only marks the position of the error. */
function outputTail(text: string): string {
  return text
    .split('\n')
    .filter((line) => /\w/.test(line))
    .slice(-2)
    .join(' ')
    .trim();
}

/** After one failure every call fails the same way at once, so a dead node costs one timeout. */
export function givingUp<Result>(ask: (what: string) => Promise<Result>): (what: string) => Promise<Result> {
  let failure: unknown;
  return async (what) => {
    if (failure) throw failure;
    return ask(what).catch((error) => {
      failure = error;
      throw error;
    });
  };
}

function walkerOf(context: CallContext, target: Target): Walker {
  return async (root) => {
    const table: Awaited<ReturnType<Walker>> = new Map();
    await context.send(target, async (_, signal) => {
      const { values, truncated } = await snmpWalk(context, target.id, root, signal);
      if (truncated)
        throw new Error(`The SNMP table ${root} has more than ${pluralize(values.length, 'row')}`);
      for (const value of values) table.set(value.oid.slice(root.length + 1), value);
      return { ok: true, text: '' };
    });
    return table;
  };
}
