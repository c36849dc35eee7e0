import type { Db } from '../../../core/store/db';
import { countOperators, NO_WORKER, OUT_OF_BUDGET } from '../watch-status';
import type { Subject } from './subject';

/**
 * The ways in which watching stops without anybody being told. An outage and a failing operator have their own alerts,
 * and a person who switches operators off knows about it.
 */
export async function loadWatch(db: Db, workerIsGone: boolean): Promise<Subject[]> {
  const { enabled, outOfBudget } = await countOperators(db);
  const problems = [
    { id: 1, holds: workerIsGone, title: 'Nocturne has no worker', body: NO_WORKER, link: '/' },
    {
      id: 2,
      holds: enabled > 0 && outOfBudget === enabled,
      title: 'No operator is watching',
      body: OUT_OF_BUDGET,
      link: '/operators',
    },
  ];
  return problems.map(({ holds, ...problem }) => ({
    ...problem,
    status: holds ? 'open' : 'recovered',
    severity: 'critical',
    since: new Date(0),
    object: null,
    objectIds: [],
  }));
}
