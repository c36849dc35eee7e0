import type { CaseResult } from './run';
import { scoreSuspects } from './score';

export interface Group {
  cases: string;
  count: number;
  /** How many had the right node, then also the right component, then also the right kind. */
  node: number;
  component: number;
  right: number;
  /** Means for a case. */
  suspects: number;
  modelCalls: number;
  tokens: number;
  seconds: number;
}

const isFaulty = ({ truths }: CaseResult): boolean => truths.length > 0;
const isUnseen = ({ truths }: CaseResult): boolean => truths.some(({ unseen }) => unseen);

const GROUPS: Record<string, (result: CaseResult) => boolean> = {
  All: () => true,
  Faulty: isFaulty,
  'Faulty, seen kinds': (result) => isFaulty(result) && !isUnseen(result),
  'Faulty, unseen kinds': isUnseen,
  'Faulty, no earlier snapshot': (result) => isFaulty(result) && !result.history,
  'Faulty, no changed setting': ({ truths }) => truths.some(({ noSetting }) => noSetting),
  'Two faults': ({ truths }) => truths.length > 1,
  'Healthy, with decoys': (result) => !isFaulty(result),
};

function sum(results: CaseResult[], value: (result: CaseResult) => number | boolean): number {
  return results.reduce((total, result) => total + Number(value(result)), 0);
}

function groupOf(cases: string, results: CaseResult[]): Group {
  const mean = (value: (result: CaseResult) => number): number =>
    Math.round((10 * sum(results, value)) / results.length) / 10;
  return {
    cases,
    count: results.length,
    node: sum(results, ({ score }) => score.node),
    component: sum(results, ({ score }) => score.component),
    right: sum(results, ({ score }) => score.right),
    suspects: mean(({ suspects = [] }) => suspects.flat().length),
    modelCalls: mean(({ modelCalls }) => modelCalls),
    tokens: Math.round(mean(({ inputTokens, outputTokens }) => inputTokens + outputTokens)),
    seconds: mean(({ seconds }) => seconds),
  };
}

/** The totals for each group of cases that has any. */
export function summarize(results: CaseResult[]): Group[] {
  const unchanged = results.flatMap(({ suspectsWhenUnchanged: suspects, ...result }) =>
    suspects ? { ...result, suspects, score: scoreSuspects(suspects, []) } : [],
  );
  return [
    ...Object.entries(GROUPS).map(([name, belongs]) => groupOf(name, results.filter(belongs))),
    groupOf('Healthy, unchanged', unchanged),
  ].filter(({ count }) => count > 0);
}
