import type { NewEvent } from '../../core/estate/events';
import type { NewLine } from './line';
import { matcherFor } from './search-text';
import type { EventRule } from './settings';

type Kind = Pick<EventRule, 'event' | 'severity'>;

const TRAP_EVENTS = new Map<string | undefined, Kind>([
  ['linkDown', { event: 'SNMP_LINK_DOWN', severity: 'minor' }],
  ['linkUp', { event: 'SNMP_LINK_UP', severity: 'normal' }],
  ['coldStart', { event: 'SNMP_COLD_START', severity: 'warning' }],
]);

const MINUTE_MS = 60_000;
const EACH_A_MINUTE = 60;
const ALL_A_MINUTE = 1200;

/** Picks the lines that become events. In a storm, all lines are logged but only the first ones raise events. */
export class LineEvents {
  private minuteEndsAt = 0;
  private raised = 0;
  private readonly raisedBySource = new Map<string, number>();

  /** Returns each event with the index of its line. */
  pick(lines: NewLine[], rules: EventRule[]): { index: number; event: NewEvent }[] {
    const kindOf = classifier(rules);
    return lines.flatMap((line, index) => {
      const kind = kindOf(line);
      if (!kind || !this.admit(`${kind.event} ${line.objectId ?? line.sender}`, line.receivedAt)) return [];
      const { log, host, sender, app, code, objectId, message } = line;
      const details = { ...line.details, log, host, sender, app, code };
      return { index, event: { name: kind.event, severity: kind.severity, objectId, message, details } };
    });
  }

  private admit(source: string, now: number): boolean {
    if (now >= this.minuteEndsAt) {
      this.minuteEndsAt = now + MINUTE_MS;
      this.raised = 0;
      this.raisedBySource.clear();
    }
    const count = this.raisedBySource.get(source) ?? 0;
    if (count >= EACH_A_MINUTE || this.raised >= ALL_A_MINUTE) return false;
    this.raisedBySource.set(source, count + 1);
    this.raised++;
    return true;
  }
}

function classifier(rules: EventRule[]): (line: NewLine) => Kind | undefined {
  const tests = rules.map((rule) => ({ ...rule, matches: matcherFor(rule.text) }));
  return ({ log, host, app, code, message }) => {
    const text = tests.length > 0 ? [host, app, code, message].filter(Boolean).join(' ').toLowerCase() : '';
    const rule = tests.find((test) => (test.log ?? log) === log && test.matches(text));
    return rule ?? (log === 'snmp-traps' ? TRAP_EVENTS.get(code) : undefined);
  };
}
