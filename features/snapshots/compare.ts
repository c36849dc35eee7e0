import { shorten } from '../../core/common/text';
import { withoutTimestamps } from '../inventory';
import { FACTS, type Fact, RULE_ORDER } from './facts';
import type { FirewallChain, NodeState, PartName, StateChange } from './types';

export type Difference = Pick<StateChange, 'part' | 'nature' | 'component' | 'key' | 'before' | 'after'>;

/** A link that fails can move thousands of routes. Past these, one row says how many more there were. */
const MAX_PER_PART = { setting: 200, state: 30 };
const MAX_LENGTH = 500;
/** Where a component comes or goes as a whole, one row says so. */
const WHOLE: PartName[] = ['interfaces', 'bgp', 'ospfInterfaces', 'mounts', 'files', 'certificates'];

type Components = Map<string, Map<string, Fact>>;

/** Facts with the same key, such as two routes to one prefix, become one. */
function componentsOf(part: PartName, state: NodeState): Components {
  const value = part === 'configuration' ? withoutTimestamps(state.configuration ?? '') : state[part];
  const components: Components = new Map();
  for (const fact of (FACTS[part] as (value: unknown) => Fact[])(value)) {
    const facts = components.get(fact.component) ?? new Map<string, Fact>();
    const same = facts.get(fact.key);
    const values = same && [...new Set([...(same.value?.split(' | ') ?? []), fact.value])].sort().join(' | ');
    const nature = same?.nature === 'setting' ? 'setting' : fact.nature;
    components.set(fact.component, facts.set(fact.key, { ...fact, nature, value: values ?? fact.value }));
  }
  return components;
}

function summaryOf(facts: Map<string, Fact> | undefined): string | null {
  if (!facts) return null;
  const telling = [...facts.values()].filter(({ value }) => value && !['none', 'steady'].includes(value));
  return telling.map(({ key, value }) => `${key} ${value}`).join(', ');
}

function compareComponent(
  part: PartName,
  component: string,
  older: Map<string, Fact> | undefined,
  newer: Map<string, Fact> | undefined,
): Difference[] {
  // The kernel gives each new interface its own sysctls.
  if (part === 'sysctls' && !(older && newer)) return [];
  if (WHOLE.includes(part) && !(older && newer)) {
    const nature = [...((older ?? newer)?.values() ?? [])][0]?.nature ?? 'state';
    return [{ part, nature, component, key: 'exists', before: summaryOf(older), after: summaryOf(newer) }];
  }
  const keys = new Set([...(older?.keys() ?? []), ...(newer?.keys() ?? [])]);
  const differences = [...keys].flatMap((key): Difference[] => {
    const facts = [older?.get(key), newer?.get(key)];
    const [before, after] = facts.map((fact) => (fact ? fact.value : null));
    if (before === undefined || after === undefined || before === after) return [];
    const nature = facts.some((fact) => fact?.nature === 'setting') ? 'setting' : 'state';
    return [{ part, nature, component, key, before, after }];
  });
  // A new rule changes the order too, which is only worth a row by itself.
  return differences.length > 1 ? differences.filter(({ key }) => key !== RULE_ORDER) : differences;
}

function bounded(part: PartName, nature: Difference['nature'], differences: Difference[]): Difference[] {
  const all = differences.filter((difference) => difference.nature === nature);
  const cut = (text: string | null): string | null => text && shorten(text, MAX_LENGTH);
  const kept = all.slice(0, MAX_PER_PART[nature]).map((difference) => ({
    ...difference,
    component: shorten(difference.component, MAX_LENGTH),
    key: shorten(difference.key, MAX_LENGTH),
    before: cut(difference.before),
    after: cut(difference.after),
  }));
  if (kept.length === all.length) return kept;
  const after = `${all.length - kept.length} more differences were not recorded`;
  return [...kept, { part, nature, component: '', key: 'more', before: null, after }];
}

/** The facts that differ in one part. A part that either side did not see has no differences. */
export function comparePart(part: PartName, older: NodeState, newer: NodeState): Difference[] {
  if (older[part] === undefined || newer[part] === undefined) return [];
  if (JSON.stringify(older[part]) === JSON.stringify(newer[part])) return [];
  if (part === 'routes' && older.routes?.partial !== newer.routes?.partial) return [];
  const [before, after] = [componentsOf(part, older), componentsOf(part, newer)];
  const differences = [...new Set([...before.keys(), ...after.keys()])].flatMap((component) =>
    compareComponent(part, component, before.get(component), after.get(component)),
  );
  return [...bounded(part, 'setting', differences), ...bounded(part, 'state', differences)];
}

/** A counter that fell was cleared, and has risen by all that it shows. */
const riseOf = (before: number | undefined, now: number | undefined): number | undefined =>
  before === undefined || now === undefined ? undefined : now - (now < before ? 0 : before);

/** Notes in the newer state by how much its counters have risen. */
export function addRises(older: NodeState, newer: NodeState): void {
  const counters = new Map(older.interfaces?.map(({ name, counters }) => [name, counters]));
  for (const port of newer.interfaces ?? []) {
    const before: Record<string, number | undefined> | undefined = counters.get(port.name);
    if (!before || !port.counters) continue;
    const rises = Object.entries(port.counters).map(([name, now]) => [name, riseOf(before[name], now)]);
    port.countersRise = Object.fromEntries(rises);
  }

  const rulesOf = (chains: FirewallChain[] = []) =>
    chains.flatMap(({ family, table, name, rules }) =>
      rules.map((rule) => [`${family} ${table} ${name} ${rule.text}`, rule] as const),
    );
  if (!older.firewall) return;
  const known = new Map(rulesOf(older.firewall));
  for (const [key, rule] of rulesOf(newer.firewall))
    rule.packetsRise = riseOf(known.get(key)?.packets ?? 0, rule.packets);
}
