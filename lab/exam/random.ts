import { createHash } from 'node:crypto';
import { first } from './topology';

/** Choices that are the same for the same seed. */
export class Random {
  private drawn = 0;

  constructor(private readonly seed: string) {}

  shuffle<Item>(items: readonly Item[]): Item[] {
    const draw = (): number =>
      createHash('sha256')
        .update(`${this.seed} ${this.drawn++}`)
        .digest()
        .readUInt32BE();
    return items
      .map((item) => ({ item, rank: draw() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }

  pick<Item>(items: readonly Item[]): Item {
    return first(this.shuffle(items));
  }
}
