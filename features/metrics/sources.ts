import { messageOf, Refusal } from '../../core/common/errors';
import { Pattern } from '../../core/common/pattern';
import { shorten } from '../../core/common/text';
import { CommandInterrupted, type CommandResult, ShuttingDown } from '../../core/devices';
import type { Platform } from '../../core/platforms';
import { type SnmpValue, snmpGet } from '../../core/snmp';
import type { Services } from '../../engine/gate/operation';
import { evaluateScript, findScript } from '../scripts';
import { type MetricOrigin, requireReadOnly } from './definition';
import type { MetricReading, ReadingOutcome } from './record';
import { IS_CURRENT } from './views';

interface DueMetric {
  id: number;
  revision: number;
  /** The metric's OID, command or script. */
  source: string;
  pattern: string | null;
  intervalSeconds: number;
}

/** The metrics of one node and one origin that are due together. */
export interface NodeCollection {
  nodeId: number;
  platform: Platform | null;
  origin: Exclude<MetricOrigin, 'push'>;
  metrics: DueMetric[];
}

/** Prepares to collect from a node, and returns a function that gets the outcome for each metric. */
type Source = (
  services: Services,
  visit: NodeCollection,
  signal: AbortSignal,
) => Promise<(metric: DueMetric) => Promise<ReadingOutcome>>;

const SYS_UP_TIME = '1.3.6.1.2.1.1.3.0';
const COUNTER_BITS: Partial<Record<SnmpValue['type'], 32 | 64>> = { counter32: 32, counter64: 64 };
const COMMAND_BOUNDS = { timeoutMs: 30_000, maxBytes: 256 * 1024 };

const snmp: Source = async (services, { nodeId, metrics }, signal) => {
  const oids = [...new Set([SYS_UP_TIME, ...metrics.map(({ source }) => source)])];
  const values = await snmpGet(services, nodeId, oids, signal);
  const time = Date.now();
  const byOid = new Map(values.map((one) => [one.oid, one]));
  const ticks = byOid.get(SYS_UP_TIME)?.value;
  const uptime = typeof ticks === 'number' ? ticks : undefined;
  return async ({ source, pattern }) => {
    const { type, value } = byOid.get(source) as SnmpValue;
    if (value === null)
      return { error: `The agent has no value at ${source}. Does the OID end in its instance?` };
    return { raw: pickNumber(String(value), pattern), time, bits: COUNTER_BITS[type], uptime };
  };
};

const ssh: Source = async ({ db, devices, redact }, { nodeId, platform }, signal) => {
  const outputs = new Map<string, Promise<{ text: string; time: number }>>();
  let unreachable: unknown;

  async function run(command: string): Promise<{ text: string; time: number }> {
    if (unreachable) throw unreachable;
    const result = await devices.run(nodeId, command, { signal, ...COMMAND_BOUNDS }).catch((error) => {
      if (!(error instanceof CommandInterrupted)) unreachable = error;
      throw error;
    });
    const time = Date.now();
    // Redact before applying the pattern, or the pattern could extract digits from a secret.
    const text = await redact(result.output, platform ?? undefined);
    requireSuccess(result, text);
    return { text, time };
  }

  return async ({ source: command, pattern, intervalSeconds }) => {
    await requireReadOnly(db, platform, command, intervalSeconds);
    const output = outputs.get(command) ?? run(command);
    outputs.set(command, output);
    const { text, time } = await output;
    return { raw: pickNumber(text, pattern), time };
  };
};

function requireSuccess({ ok, exitCode, truncated, stopped }: CommandResult, text: string): void {
  if (stopped)
    throw new Refusal('invalid', 'The command never ends by itself. Give it a count or a time limit.');
  if (truncated) throw new Refusal('too-large', 'The command printed over 256 KB. Filter its output.');
  // `grep -c` and `pgrep -c` exit with status 1 when the count is zero.
  const countedNone = exitCode === 1 && text.trim() === '0';
  if (!ok && !countedNone) throw new Refusal('invalid', `The command failed: ${text.trim()}`);
}

const script: Source = async ({ db }, { nodeId }) => {
  const current = await db.all<{ name: string; value: number }>`
    select name, value from metrics where node_id = ${nodeId} and value is not null and ${IS_CURRENT}`;
  const input = Object.fromEntries(current.map(({ name, value }) => [name, value]));
  return async ({ source: name }) => {
    const result = await evaluateScript((await findScript(db, name)).source, input);
    if (!result.ok) throw new Refusal('invalid', `The script failed: ${result.error}`);
    if (typeof result.value === 'number') return { raw: String(result.value), time: Date.now() };
    return {
      error: 'The script returned no number. Its input holds only the metrics that have a current value.',
    };
  };
};

const SOURCES = { snmp, ssh, script };

/** Returns one reading for each metric, either a value or an error. It throws only when the worker is stopping. */
export async function collectFromNode(
  services: Services,
  visit: NodeCollection,
  signal: AbortSignal,
): Promise<MetricReading[]> {
  const asOutcome = async (error: unknown): Promise<ReadingOutcome> => {
    if (signal.aborted || error instanceof ShuttingDown) throw error;
    return { error: await services.redact(messageOf(error)) };
  };
  const read = await SOURCES[visit.origin](services, visit, signal).catch((error) => {
    const outcome = asOutcome(error);
    return outcome.then(() => () => outcome);
  });
  const readings: MetricReading[] = [];
  for (const metric of visit.metrics) {
    readings.push({
      metricId: metric.id,
      revision: metric.revision,
      ...(await read(metric).catch(asOutcome)),
    });
  }
  return readings;
}

const DECIMAL = /^[+-]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})(e[+-]?\d{1,3})?$/i;

/** The pattern's first group, or its whole match if it has none; without a pattern, the whole text. */
export function pickNumber(text: string, pattern: string | null): string {
  const picked = (pattern ? firstMatch(text, pattern) : text).trim();
  if (DECIMAL.test(picked)) return picked;
  const advice = pattern ? '' : '. Give a pattern that picks one out';
  throw new Refusal('invalid', `"${shorten(picked, 80)}" is not a number${advice}`);
}

function firstMatch(text: string, source: string): string {
  const match = new Pattern(source).searchIn(text, (pattern) => {
    const matcher = pattern.matcher(text);
    if (!matcher.find())
      throw new Refusal('invalid', `The pattern does not match "${shorten(text.trim(), 120)}"`);
    return matcher.group(Math.min(matcher.groupCount(), 1)) ?? '';
  });
  if (match === undefined) throw new Refusal('invalid', 'The pattern takes too long on this output');
  return match;
}
