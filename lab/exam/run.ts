import { messageOf } from '../../core/common/errors';
import type { Cause } from '../../engine/loop/causes';
import type { CasePlan } from './cases';
import type { Alert } from './flows';
import { ExamNetwork } from './network';
import { type Score, scoreFinding, scoreSuspects, type Truth } from './score';
import { firstAlert, stageCase } from './stage';
import type { Size } from './topology';

export interface Answer {
  /** Null if it gave no finding. */
  causes: Cause[] | null;
  /** With no model: the ranked suspects for each alert. */
  suspects?: Cause[][];
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
  /** Why it gave no finding. */
  failure?: string;
  transcript: string;
}

/** One case, as the candidate meets it. It must remember nothing of earlier cases. */
export interface Sitting {
  /** Gives it the nodes and their logins: before the changes, or after them in a case with no history. */
  learn(): Promise<void>;
  diagnose(alerts: Alert[]): Promise<Answer>;
  end(): Promise<void>;
}

/** What is examined: Nocturne with or without a model, or a baseline. */
export interface Candidate {
  usesModel: boolean;
  begin(network: ExamNetwork): Promise<Sitting>;
  close(): Promise<void>;
}

export interface CaseResult extends Answer {
  number: number;
  history: boolean;
  alerts: Alert[];
  truths: Truth[];
  score: Score;
  seconds: number;
  /** With no model, in a healthy case with history: the suspects before the decoys. */
  suspectsWhenUnchanged?: Cause[][];
}

/** A case that could not be set up or finished. It counts neither for nor against the candidate. */
export interface VoidCase {
  number: number;
  error: string;
}

async function runCase(network: ExamNetwork, plan: CasePlan, candidate: Candidate): Promise<CaseResult> {
  // A model could read an earlier case from uptimes and counters, so it gets a network that is new throughout.
  const renew = (): Promise<void> => network.restore(network.devices);
  // FRR does not always get over a neighbour's restart, and then the whole network starts again too.
  await (candidate.usesModel ? renew() : network.restore().catch(renew));
  const sitting = await candidate.begin(network);
  try {
    if (plan.history) await sitting.learn();
    const unchanged =
      plan.history && !plan.fault && !candidate.usesModel
        ? await sitting.diagnose([firstAlert(network, plan)])
        : undefined;
    const { alerts, truths } = await stageCase(network, plan);
    if (!plan.history) await sitting.learn();

    const started = Date.now();
    const answer = await sitting.diagnose(alerts);
    return {
      number: plan.number,
      history: plan.history,
      alerts,
      truths,
      ...answer,
      score: answer.suspects ? scoreSuspects(answer.suspects, truths) : scoreFinding(answer.causes, truths),
      seconds: (Date.now() - started) / 1000,
      suspectsWhenUnchanged: unchanged?.suspects,
    };
  } finally {
    await sitting.end();
  }
}

/** Runs the cases one after another on one network, and yields each result. */
export async function* runCases(
  size: Size,
  plans: Iterable<CasePlan>,
  candidate: Candidate,
): AsyncGenerator<CaseResult | VoidCase> {
  const network = new ExamNetwork(size);
  try {
    for (const plan of plans) {
      const { number } = plan;
      yield await runCase(network, plan, candidate).catch((error: unknown) => ({
        number,
        error: messageOf(error),
      }));
    }
  } finally {
    await Promise.all([network.stop(), candidate.close()]);
  }
}
