import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CaseResult, VoidCase } from '../../lab/exam/run';
import { FIRST_SUSPECTS } from '../../lab/exam/score';
import { type Group, summarize } from '../../lab/exam/summary';
import { formatTable } from '../client/output';
import { describeCause } from '../views/run';

function planted({ truths, history }: CaseResult): string {
  const faults = truths.map(
    ({ fault, places }) => `${fault} on ${[...new Set(places.map(({ node }) => node))].join(' or ')}`,
  );
  return `${faults.join(' and ') || 'healthy'}${history ? '' : ', with no earlier snapshot'}`;
}

function answered({ causes, suspects, failure }: CaseResult): string {
  const given = suspects?.flatMap((list) => list.slice(0, FIRST_SUSPECTS)) ?? causes;
  return given ? given.map(describeCause).join('; ') || 'nothing is wrong' : `no finding (${failure})`;
}

export function describeCase(result: CaseResult | VoidCase): string {
  const number = String(result.number).padStart(3);
  if ('error' in result) return `${number}  not scored: ${result.error}`;
  const { score, suspects, modelCalls, inputTokens, outputTokens, seconds } = result;
  const cost = suspects ? '' : `${modelCalls} model calls, ${inputTokens + outputTokens} tokens, `;
  const line = `${number}  ${score.right ? 'right' : 'WRONG'}  ${planted(result)} (${cost}${seconds.toFixed(1)} s)`;
  return score.right ? line : `${line}\n            The answer was: ${answered(result)}`;
}

export function describeTotals(results: CaseResult[]): string {
  const share = (part: number, { count }: Group): string => `${part} (${Math.round((100 * part) / count)}%)`;
  return formatTable(summarize(results), [
    'cases',
    'count',
    ['Node', (group) => share(group.node, group)],
    ['And component', (group) => share(group.component, group)],
    ['And kind', (group) => share(group.right, group)],
    ...(results.some(({ suspects }) => suspects)
      ? (['suspects'] as const)
      : (['modelCalls', 'tokens'] as const)),
    'seconds',
  ]);
}

export function keepTranscript(folder: string, result: CaseResult): void {
  const heading = [
    describeCase(result),
    ...result.alerts.map(({ message }) => `Alert: ${message}`),
    ...(result.suspectsWhenUnchanged?.flat() ?? []).map(
      (cause) => `Before any change: ${JSON.stringify(cause)}`,
    ),
    ...result.truths.map((truth) => `Right answers: ${JSON.stringify(truth)}`),
  ];
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `case-${result.number}.txt`), `${heading.join('\n')}\n\n${result.transcript}\n`);
}
