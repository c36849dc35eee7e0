import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { patternError } from '../../core/common/pattern';
import { validateCommand } from '../../core/devices';
import { commandRules } from '../../core/devices/command-rules';
import { classify, WHY_HIDDEN } from '../../core/devices/policy';
import type { Platform } from '../../core/platforms';
import { containsPlaceholder } from '../../core/redact';
import { oid } from '../../core/snmp';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import type { Services } from '../../engine/gate/operation';
import { findScript, requireNoSecret, scriptName } from '../scripts';

export const origin = z.enum(['snmp', 'ssh', 'script', 'push']);
export type MetricOrigin = z.output<typeof origin>;

/** Far above any real value, and low enough that sums of squares stay finite. */
export const MAX_MAGNITUDE = 1e30;
export const quantity = z.number().min(-MAX_MAGNITUDE).max(MAX_MAGNITUDE);

const LEAST_INTERVAL_IF_HEAVY = 300;

export const metricName = z.string().trim().min(1).max(100);

const fields = z.object({
  name: metricName.describe('Unique on the node'),
  unit: z.string().trim().max(20).describe('Such as % or bit/s'),
  oid: oid.describe('For snmp: numeric, with its instance'),
  command: z.string().trim().min(1).max(2000).describe('For ssh: a read-only command'),
  pattern: z
    .string()
    .min(1)
    .max(300)
    .nullable()
    .describe('RE2. Its first group picks the number out of the output, or out of an SNMP string'),
  script: scriptName.describe('For script: its name in the library'),
  counter: z
    .boolean()
    .nullable()
    .describe('Store the increase per second. By default, true for SNMP counters'),
  scale: quantity.refine((factor) => factor !== 0, 'it cannot be 0').describe('Multiplies each value'),
  intervalSeconds: z.int().min(5).max(86_400).describe('60 by default'),
  enabled: z.boolean(),
  detectAnomalies: z.boolean().describe('Costs one model call a day'),
});

export const metricChanges = fields.partial();
export type MetricChanges = z.output<typeof metricChanges>;

export const newMetric = metricChanges.extend({ name: fields.shape.name, origin });

export interface Definition extends Omit<z.output<typeof fields>, 'oid' | 'command' | 'script'> {
  origin: MetricOrigin;
  oid: string | null;
  command: string | null;
  script: string | null;
}

export const DEFAULTS: Omit<Definition, 'name' | 'origin'> = {
  unit: '',
  oid: null,
  command: null,
  pattern: null,
  script: null,
  counter: null,
  scale: 1,
  intervalSeconds: 60,
  enabled: true,
  detectAnomalies: false,
};

const SOURCE_FIELDS = { snmp: 'oid', ssh: 'command', script: 'script' } as const;

/** Refuses a metric that could never be collected. A disabled metric may keep a source that is no longer valid. */
export async function checkDefinition(
  services: Pick<Services, 'db' | 'redact'>,
  platform: Platform | null,
  metric: Definition,
): Promise<void> {
  for (const [owner, field] of Object.entries(SOURCE_FIELDS)) {
    const needed = metric.origin === owner;
    if (needed === (metric[field] !== null)) continue;
    throw new Refusal(
      'invalid',
      `${field}: the origin ${metric.origin} ${needed ? 'needs one' : 'has none'}`,
    );
  }
  if (metric.pattern) checkPattern(metric.pattern, metric.origin);
  for (const field of ['name', 'unit', 'command', 'pattern'] as const) {
    await requireNoSecret(services, field, metric[field] ?? '');
  }
  if (!metric.enabled) return;
  if (metric.script) await findScript(services.db, metric.script);
  if (metric.command) await requireReadOnly(services.db, platform, metric.command, metric.intervalSeconds);
}

function checkPattern(pattern: string, from: MetricOrigin): void {
  if (from !== 'ssh' && from !== 'snmp') throw new Refusal('invalid', `pattern: the origin ${from} has none`);
  const fault = patternError(pattern);
  if (fault) throw new Refusal('invalid', `pattern: ${fault}`);
}

/** This is checked before every poll, because the node's platform or the command policy may have changed. */
export async function requireReadOnly(
  db: Db,
  platform: Platform | null,
  command: string,
  intervalSeconds: number,
): Promise<void> {
  const verdict = classify(platform, command, await readSetting(db, commandRules));
  if (verdict.class !== 'read-only') {
    throw new Refusal('invalid', `command: only a read-only command is polled. ${verdict.reason}`);
  }
  if (verdict.printsSecret) throw new Refusal('invalid', `command: it is not polled. ${WHY_HIDDEN}`);
  if (verdict.heavy && intervalSeconds < LEAST_INTERVAL_IF_HEAVY) {
    throw new Refusal(
      'invalid',
      `intervalSeconds: at least ${LEAST_INTERVAL_IF_HEAVY} for a heavy command. ${verdict.reason}`,
    );
  }
  if (containsPlaceholder(command)) {
    throw new Refusal('invalid', 'command: a placeholder for a secret is never sent to a device');
  }
  validateCommand(platform, command);
}
