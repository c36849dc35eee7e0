import type { Feature } from '../../engine/feature';
import { advancePlaybook, PLAYBOOKS_DUE } from './advance';
import { handOverUncleared, queueRuns } from './alarms';
import { prunePlaybooks } from './retention';
import { operations } from './routes';
import { whyWriteIsRefused } from './rules';
import { skill } from './skill';
import { suspendLapsed } from './states';
import { suggestPlaybooks } from './suggestions';

export { isRepeatableFix } from './from-fix';
export { listPlaybooks } from './views';

export const feature = {
  skill,
  operations,
  topics: ['playbooks'],
  jobs: [{ workflow: 'playbook', due: PLAYBOOKS_DUE, step: advancePlaybook }],
  onAlarmChange: queueRuns,
  checkStandingCall: whyWriteIsRefused,
  async upkeep({ db }) {
    await suspendLapsed(db);
    await handOverUncleared(db);
    await suggestPlaybooks(db);
  },
  retention: [prunePlaybooks],
} as const satisfies Feature;
