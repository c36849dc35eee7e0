import type { Feature } from '../../engine/feature';
import { PAGING_DUE, pagingStep, wakeIfNeeded } from './job';
import { operations } from './routes';
import { startWatchdog } from './watchdog';

export const feature = {
  operations,
  jobs: [{ workflow: 'paging', due: PAGING_DUE, step: pagingStep }],
  onAlarmChange: wakeIfNeeded,
  startWithApi: startWatchdog,
} as const satisfies Feature;
