import { Refusal } from '../../core/common/errors';
import { FAULT_KINDS, type FaultKind } from './catalog';
import { Random } from './random';
import { first } from './topology';

export interface CasePlan {
  /** From 1. */
  number: number;
  /** Decides where the faults and decoys go. */
  seed: string;
  /** None for a healthy case. */
  fault?: FaultKind;
  /** For a case with two faults: the kinds to try, until one fits a flow that still works. */
  second: FaultKind[];
  /** Whether the nodes are known, and have snapshots, before anything changes. */
  history: boolean;
}

export interface Selection {
  seed: string;
  /** Enough to use each kind once, if this is left out. */
  cases?: number;
  /** Names of kinds or families, or `seen`, `unseen` or `healthy`. */
  kinds?: string[];
}

function namesOf({ name, family, unseen }: FaultKind): string[] {
  return [name, family, unseen ? 'unseen' : 'seen'];
}

/**
 * Of every five cases, one is healthy and one has no earlier snapshot. Of every ten, one has two faults.
 * A choice of kinds gives only cases with one of those kinds.
 */
export function planCases({ seed, cases, kinds }: Selection): CasePlan[] {
  const known = new Set(['healthy', ...FAULT_KINDS.flatMap(namesOf)]);
  const unknown = kinds?.find((name) => !known.has(name));
  if (unknown) throw new Refusal('invalid', `"${unknown}" is no kind of fault. See nocturne exam --list.`);

  const random = new Random(seed);
  const chosen = FAULT_KINDS.filter((kind) => !kinds || namesOf(kind).some((name) => kinds.includes(name)));
  const round = (): (FaultKind | undefined)[] =>
    random.shuffle([...chosen, ...(kinds?.includes('healthy') ? [undefined] : [])]);
  const count =
    cases ?? (kinds ? chosen.length + Number(kinds.includes('healthy')) : Math.ceil(chosen.length * 1.25));

  const queue: (FaultKind | undefined)[] = [];
  const plans: CasePlan[] = [];
  for (let block = 0; plans.length < count; block++) {
    const slots = random.shuffle(['healthy', block % 2 ? 'double' : 'single', 'single', 'single', 'single']);
    const withoutHistory = first(random.shuffle([...slots.keys()]));
    for (const [index, drawn] of slots.entries()) {
      const slot = kinds ? 'single' : drawn;
      if (queue.length === 0) queue.push(...round());
      const fault = slot === 'healthy' ? undefined : queue.shift();
      const others = chosen.filter(
        ({ family, unseen }) => family !== fault?.family && unseen === fault?.unseen,
      );
      const number = plans.length + 1;
      const second = slot === 'double' ? random.shuffle(others) : [];
      plans.push({ number, seed: `${seed} ${number}`, fault, second, history: index !== withoutHistory });
    }
  }
  return plans.slice(0, count);
}
