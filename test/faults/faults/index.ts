import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Dice } from '../dice';
import type { Rig } from '../rig';
import { CONNECTION_FAULTS, LONG_WRITE } from './connections';
import type { Fault } from './fault';
import { PROCESS_FAULTS } from './processes';

export const FAULTS = [...PROCESS_FAULTS, ...CONNECTION_FAULTS];

/**
 * Shuffled rounds of `count` faults in all. A long write comes first, alone, so that nothing else can be blamed if it
 * is cut short. The next round has every other kind once.
 */
export function planRounds(dice: Dice, count: number) {
  const fullRound = FAULTS.flatMap((fault) => Array<Fault>(fault.weight).fill(fault));
  const others = FAULTS.filter((fault) => fault !== LONG_WRITE);
  const rounds = [[LONG_WRITE]];
  for (let left = count - 1; left > 0; left -= rounds.at(-1)!.length) {
    rounds.push(dice.shuffle(rounds.length === 1 ? others : fullRound).slice(0, left));
  }
  return rounds;
}

/** Within a round, two processes can be down at once, while connections are cut around them. */
export async function inflict(rig: Rig, rounds: Fault[][], onRound = () => {}) {
  const goingOn: Promise<unknown>[] = [];
  const meanwhile = (rest: Promise<unknown>) =>
    void goingOn.push(rest.catch((error: Error) => rig.journal.mishaps.push(error.message)));
  const [processes, connections] = [pLimit(2), pLimit(3)];
  const turns = { worker: pLimit(1), api: pLimit(1), postgres: pLimit(1), temporal: pLimit(1) };

  /** A fault that found no work in flight is not counted, and comes again. */
  async function strikeUntilCounted(fault: Fault, dice: Dice) {
    let counted = false;
    const struck = (marks?: string[]) => {
      counted = rig.journal.noteStrike(fault.name, marks);
    };
    while (!counted) {
      await sleep(dice.between(0, 2000), undefined, { signal: rig.signal });
      await fault.strike({ rig, dice, struck, meanwhile });
    }
  }

  for (const [number, round] of rounds.entries()) {
    await Promise.all(
      round.map((fault, place) => {
        const strike = () => strikeUntilCounted(fault, rig.dice.for(`fault ${number} ${place}`));
        return fault.target ? turns[fault.target](() => processes(strike)) : connections(strike);
      }),
    );
    onRound();
  }
  await Promise.all(goingOn);
}
