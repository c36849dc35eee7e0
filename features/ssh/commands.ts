import { z } from 'zod';
import { describeEndpoints, validateCommand } from '../../core/devices';
import { commandRules } from '../../core/devices/command-rules';
import { COMMAND_CLASSES, type CommandRule, classify, type Verdict } from '../../core/devices/policy';
import type { EstateNode } from '../../core/estate/objects';
import type { Platform } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import type { Assessment } from '../../engine/gate/operation';

export const command = z.string().min(1).max(16_000);
export const rationale = z.string().max(2000).optional().describe('For a change: why');

const MAX_NODES_FOR_HEAVY_READ = 5;
const EFFECTS = { 'read-only': 'read', write: 'write', dangerous: 'dangerous' } as const;

/** Classifies a command. A command that cannot be sent is refused here, so that nobody is asked to approve it. */
export function classifyForNode(platform: Platform | null, text: string, rules: CommandRule[]): Verdict {
  const verdict = classify(platform, text, rules);
  if (verdict.class !== 'dangerous') validateCommand(platform, text);
  return verdict;
}

/** The assessment has the most dangerous class that any of the commands has on any of the nodes. */
export async function assessCommands(
  db: Db,
  nodes: EstateNode[],
  commands: string[],
  classifiedNodes = nodes,
): Promise<Assessment> {
  const rules = await readSetting(db, commandRules);
  const platforms = [...new Set(classifiedNodes.map(({ platform }) => platform))];
  const verdicts = platforms.flatMap((platform) =>
    commands.map((text) => {
      const verdict = classifyForNode(platform, text, rules);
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
    contacts: verdicts.flatMap(({ contacts = [] }) => contacts),
  };

  const heavy = verdicts.find((verdict) => verdict.heavy);
  if (worst.class !== 'read-only' || !heavy || nodes.length <= MAX_NODES_FOR_HEAVY_READ) return assessment;
  const reason = `${heavy.reason} It would load ${nodes.length} nodes at once.`;
  return { ...assessment, needsApproval: true, reason };
}
