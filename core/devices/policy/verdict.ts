import { shorten } from '../../common/text';
import type { Contact } from './contacts';

/** From mildest to worst. */
export const COMMAND_CLASSES = ['read-only', 'write', 'dangerous'] as const;
export type CommandClass = (typeof COMMAND_CLASSES)[number];

/** What is true of a command whatever its class. */
export interface CommandFacts {
  /** The hosts that it would reach or look up. */
  contacts?: Contact[];
  /** Its output is likely to be a secret that redaction cannot find. */
  printsSecret?: true;
}

export interface Verdict extends CommandFacts {
  class: CommandClass;
  reason: string;
  /** A read that loads the device, such as `show tech-support`. */
  heavy: boolean;
}

export const read = (reason: string): Verdict => ({ class: 'read-only', reason, heavy: false });
export const heavyRead = (reason: string): Verdict => ({ class: 'read-only', reason, heavy: true });
export const write = (reason: string): Verdict => ({ class: 'write', reason, heavy: false });
export const dangerous = (reason: string): Verdict => ({ class: 'dangerous', reason, heavy: false });

function severity(verdict: Verdict): number {
  return COMMAND_CLASSES.indexOf(verdict.class) * 2 + Number(verdict.heavy);
}

/** The first of the worst verdicts. An empty list gives a write, because nothing was shown to be harmless. */
export function worst(verdicts: (Verdict | undefined)[]): Verdict {
  const [first, ...rest] = verdicts.filter((verdict) => verdict !== undefined);
  if (!first) return write('There is no command to classify.');
  return rest.reduce((found, next) => (severity(next) > severity(found) ? next : found), first);
}

/** The facts of several parts together. Those that say nothing are left out. */
export function mergeFacts(parts: { contacts?: Contact[]; printsSecret?: boolean }[]): CommandFacts {
  const all = parts.flatMap(({ contacts = [] }) => contacts);
  const contacts = [...new Map(all.map((contact) => [JSON.stringify(contact), contact])).values()];
  return {
    ...(contacts.length > 0 && { contacts }),
    ...(parts.some((part) => part.printsSecret) && { printsSecret: true }),
  };
}

/** The verdict on a whole command line. */
export function combineVerdicts(parts: Verdict[]): Verdict {
  return { ...withAllReasons(parts), ...mergeFacts(parts) };
}

/** The approver sees the reason for each change in a command line, not only for the first. */
function withAllReasons(parts: Verdict[]): Verdict {
  const verdict = worst(parts);
  const alike = parts.filter((part) => severity(part) === severity(verdict));
  const reasons = [...new Set(alike.map((part) => part.reason))];
  if (reasons.length <= 1) return verdict;
  if (severity(verdict) === 0) return read('Every part of the command only reads.');
  const more = reasons.length > 3 ? [`And ${reasons.length - 3} more.`] : [];
  return { ...verdict, reason: [...reasons.slice(0, 3), ...more].join(' ') };
}

/** Quotes part of a command so that it is safe to show in a terminal. */
export function quote(text: string): string {
  return `\`${shorten(text, 60).replace(/[\p{C}\p{Z}]/gu, ' ')}\``;
}
