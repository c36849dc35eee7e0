import { mkdirSync } from 'node:fs';
import { Refusal } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { HOW_TO_ADD_A_PROVIDER, loadConfig } from '../../engine/providers/config';
import { planCases, type Selection } from '../../lab/exam/cases';
import { FAULT_KINDS } from '../../lab/exam/catalog';
import { whyNoExam } from '../../lab/exam/network';
import { type Candidate, type CaseResult, runCases, type VoidCase } from '../../lab/exam/run';
import { summarize } from '../../lab/exam/summary';
import type { Size } from '../../lab/exam/topology';
import { type OutputOptions, print, printList, printResult } from '../client/output';
import { describeCase, describeTotals, keepTranscript } from './report';
import { withModel } from './with-model';
import { withoutModel } from './without-model';

export interface ExamOptions extends OutputOptions, Selection {
  list?: boolean;
  plain?: boolean;
  model: boolean;
  size: Size;
  only?: number;
  transcripts?: string;
  config?: string;
}

/** After this many cases in a row that cannot be scored, something is wrong with the machine or the provider. */
const MAX_VOID_IN_A_ROW = 3;

function listKinds(options: OutputOptions): void {
  const kinds = FAULT_KINDS.map(({ name, family, unseen, kinds, description }) => ({
    name,
    family,
    unseen,
    kinds,
    description,
  }));
  printList(options, kinds, ['name', 'family', 'unseen', 'description']);
}

async function candidateFor({ model, plain = false, config, json }: ExamOptions): Promise<Candidate> {
  if (!model) return withoutModel();
  const { providers } = await loadConfig(config || undefined, process.env);
  if (providers.length === 0)
    throw new Refusal('invalid', `The exam needs a provider, or --no-model. ${HOW_TO_ADD_A_PROVIDER}.`);
  if (!json) print(`Providers: ${providers.map(({ name, model }) => `${name} (${model})`).join(', ')}.`);
  return withModel({ plain, config });
}

/** Ctrl-C needs no handler. The nodes and the throwaway Nocturne end with this process, and leave nothing on disk. */
export async function runExam(options: ExamOptions): Promise<void> {
  if (options.list) return listKinds(options);
  const { size, seed, only, json, transcripts } = options;
  const plans = planCases({ ...options, cases: only ?? options.cases }).slice(only ? -1 : 0);
  const reason = whyNoExam();
  if (reason) throw new Refusal('invalid', `The exam cannot run here: ${reason}.`);
  const candidate = await candidateFor(options);
  if (transcripts) mkdirSync(transcripts, { recursive: true });
  if (!json) print(`${pluralize(plans.length, 'case')} on the ${size} network, with the seed ${seed}.\n`);

  const results: CaseResult[] = [];
  const notScored: VoidCase[] = [];
  let voidInARow = 0;
  for await (const result of runCases(size, plans, candidate)) {
    if (!json) print(describeCase(result));
    if ('error' in result) {
      notScored.push(result);
      if (++voidInARow === MAX_VOID_IN_A_ROW) break;
      continue;
    }
    voidInARow = 0;
    results.push(result);
    if (transcripts) keepTranscript(transcripts, result);
  }

  const mode = options.plain ? 'plain' : options.model ? 'full' : 'no-model';
  const cases = results.map(({ transcript: _, ...result }) => result);
  const report = { size, seed, mode, totals: summarize(results), cases, notScored };
  printResult(options, report, `\n${describeTotals(results)}`);
  if (notScored.length > 0) process.exitCode = 1;
}
