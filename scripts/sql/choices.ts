/** Picks one of the options. All choices with the same key get the same position, as they are one decision. */
export type Choose = <Option>(key: unknown, options: readonly Option[]) => Option | undefined;

/**
 * Runs `work` until it has taken every option of every choice at least once, and returns all its results.
 * It does not try every combination, as there would be thousands.
 */
export function withEveryChoice<Result>(work: (choose: Choose) => Result): Result[] {
  const seen = new Set<unknown>();
  const plans = [new Map<unknown, number>()];
  const results: Result[] = [];
  for (const plan of plans) {
    results.push(
      work((key, options) => {
        if (!seen.has(key)) {
          seen.add(key);
          for (let other = 1; other < options.length; other++) plans.push(new Map(plan).set(key, other));
        }
        return options[plan.get(key) ?? 0];
      }),
    );
  }
  return results;
}
