import { evaluateScript } from '../features/scripts/evaluate';

const CONDITION = 'return input.used / input.size > 0.9';
const SUM = 'return input.reduce((sum, { value }) => sum + value, 0)';

async function time(label: string, repeats: number, source: string, input: unknown): Promise<void> {
  const startedAt = performance.now();
  for (let count = 0; count < repeats; count++) {
    const evaluation = await evaluateScript(source, input);
    if (!evaluation.ok) throw new Error(evaluation.error);
  }
  console.log(`${label}: ${((performance.now() - startedAt) / repeats).toFixed(1)} ms`);
}

export async function run(): Promise<void> {
  await time('The first script, which starts the thread', 1, CONDITION, { used: 1, size: 2 });
  await time('A one-line condition', 2000, CONDITION, { used: 1, size: 2 });
  for (const length of [1000, 100_000]) {
    await time(
      `A sum of ${length} rows`,
      10,
      SUM,
      Array.from({ length }, (_, value) => ({ value })),
    );
  }
}
