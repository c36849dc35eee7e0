import { z } from 'zod';
import { describeEndpoints } from '../../core/devices';
import { COMMAND_CLASSES, classify, commandRule } from '../../core/devices/policy';
import type { EstateNode } from '../../core/estate/objects';
import type { Assessment, CallContext, Sent, Target } from '../../core/gate/operation';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';

export const commandRules = defineSetting({
  name: 'SSH.CommandRules',
  description: "Admins' additions to the command policy. No rule unblocks a dangerous command",
  schema: z.array(commandRule).max(1000),
  default: [],
});

const commandTimeout = defineSetting({
  name: 'SSH.CommandTimeout',
  description: 'Seconds that a command may take, unless its call asks for longer',
  schema: z.int().min(1).max(3600),
  default: 120,
});

export const command = z.string().min(1).max(16_000);

const MAX_NODES_FOR_HEAVY_READ = 5;
const EFFECTS = { 'read-only': 'read', write: 'write', dangerous: 'dangerous' } as const;

/** The worst that any of the commands would be on any of the nodes. */
export async function assessCommands(
  db: Db,
  nodes: EstateNode[],
  commands: string[],
  judged = nodes,
): Promise<Assessment> {
  const rules = await readSetting(db, commandRules);
  const platforms = [...new Set(judged.map(({ platform }) => platform))];
  const verdicts = platforms.flatMap((platform) =>
    commands.map((text) => {
      const verdict = classify(platform, text, rules);
      return platforms.length > 1 ? { ...verdict, reason: `On ${platform}: ${verdict.reason}` } : verdict;
    }),
  );
  const worst = verdicts.reduce((a, b) =>
    COMMAND_CLASSES.indexOf(b.class) > COMMAND_CLASSES.indexOf(a.class) ? b : a,
  );

  const endpoints = await describeEndpoints(
    db,
    nodes.map(({ id }) => id),
  );
  const targets = nodes.map(({ id, name, platform }) => ({
    id,
    name,
    endpoint: endpoints.get(id),
    platform: platform ?? undefined,
  }));
  const assessment = {
    effect: EFFECTS[worst.class],
    reason: worst.reason,
    targets,
    command: commands.join('\n'),
  };

  const heavy =
    worst.class === 'read-only' &&
    nodes.length > MAX_NODES_FOR_HEAVY_READ &&
    verdicts.some((verdict) => verdict.heavy);
  return heavy
    ? {
        ...assessment,
        needsApproval: true,
        reason: `It only reads, but it would load ${nodes.length} nodes at once.`,
      }
    : assessment;
}

export interface Bounds {
  timeoutSeconds?: number;
  maxBytes?: number;
}

/** Returns the function that sends a command to a node, through the gate. */
export async function commandSender(
  context: CallContext,
  { timeoutSeconds, maxBytes }: Bounds,
): Promise<(target: Target, text: string) => Promise<Sent>> {
  const timeoutMs = 1000 * (timeoutSeconds ?? (await readSetting(context.db, commandTimeout)));
  return (target, text) =>
    context.send(target, async (beforeSend, signal) => {
      const result = await context.devices.run(target.id, text, { signal, beforeSend, timeoutMs, maxBytes });
      const lines = [
        result.output.trimEnd() || '(no output)',
        result.truncated && '[The output passed the size limit, and the rest was dropped]',
        result.question && `[The device asked this, and was not answered: ${result.question}]`,
        result.exitCode && `[Exit status ${result.exitCode}]`,
      ];
      return { ok: result.ok, text: lines.filter(Boolean).join('\n') };
    });
}
