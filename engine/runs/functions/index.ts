import { requireFound } from '../../../core/common/errors';
import { defineFunction } from '../../gate/operation';
import { gatherEvidence } from '../../loop/evidence';
import { FINISH, report } from '../../loop/report';
import { questions } from './questions';
import { readOutput } from './read-output';
import { delegateToSkill, loadSkill } from './skills';

const finishIteration = defineFunction({
  name: FINISH,
  description: 'End this run with your conclusion. Call it once you have seen the results that it rests on.',
  input: report,
  right: 'use-assistant',
  effect: 'read',
  bookkeeping: true,
  offeredTo: ['task', 'operator'],
  async handler({ db, actor, call }, { evidence }) {
    if (evidence) await gatherEvidence(db, actor, requireFound(call, 'The run').runId, evidence);
    return 'Recorded.';
  },
});

/** The functions that manage the run itself. */
export const functions = [finishIteration, loadSkill, delegateToSkill, readOutput, ...questions];
