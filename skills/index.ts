import { Registry } from '../core/gate/registry';
import * as agents from './agents';
import * as alarms from './alarm-management';
import * as dataCollection from './data-collection';
import * as general from './general';
import * as logs from './log-analysis';
import * as messages from './messages';
import * as operator from './operator';
import * as run from './run';
import * as scheduler from './scheduler';
import * as scripting from './scripting';
import * as ssh from './ssh';
import * as tasks from './tasks';

export function createRegistry(): Registry {
  return new Registry(
    [
      ...general.functions,
      ...ssh.functions,
      ...operator.functions,
      ...messages.functions,
      ...run.functions,
      ...agents.functions,
    ],
    [
      ssh.skill,
      alarms.skill,
      logs.skill,
      dataCollection.skill,
      tasks.skill,
      scripting.skill,
      scheduler.skill,
      messages.skill,
    ],
  );
}
