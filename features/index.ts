import * as agents from '../engine/agents/functions';
import { loadCustomSkills } from '../engine/gate/custom-skills';
import { Registry } from '../engine/gate/registry';
import type { SkillSource } from '../engine/gate/stored-skills';
import * as knowledge from '../engine/knowledge/skill';
import * as operator from '../engine/operators/functions';
import * as run from '../engine/runs/functions';
import * as tasks from '../engine/tasks/skill';
import * as activity from './activity/skill';
import * as assets from './assets/skill';
import * as changes from './changes/skill';
import * as alarms from './estate/alarm-skill';
import * as general from './estate/functions';
import * as events from './event-rules/skill';
import * as files from './files/skill';
import * as incidents from './incidents/skill';
import * as inventory from './inventory/skill';
import * as logs from './logs/skill';
import * as lookups from './lookups/skill';
import * as maintenance from './maintenance/skill';
import { loadMcpSkills } from './mcp/skills';
import * as messages from './messages/skill';
import * as dataCollection from './metrics/skill';
import * as scheduler from './schedules/skill';
import * as scripting from './scripts/skill';
import { loadResourceSkills } from './sources/functions/resources';
import * as sources from './sources/skill';
import * as ssh from './ssh/skill';
import * as terminals from './terminals/skill';
import * as topology from './topology/skill';

/** What every run starts with. */
const BASICS = [
  ...general.functions,
  ...ssh.functions,
  ...operator.functions,
  ...messages.functions,
  ...run.functions,
  ...agents.functions,
];

const SKILLS = [
  ssh.skill,
  terminals.skill,
  changes.skill,
  files.skill,
  maintenance.skill,
  alarms.skill,
  incidents.skill,
  events.skill,
  logs.skill,
  dataCollection.skill,
  assets.skill,
  tasks.skill,
  activity.skill,
  scripting.skill,
  scheduler.skill,
  inventory.skill,
  topology.skill,
  knowledge.skill,
  lookups.skill,
  sources.skill,
  messages.skill,
];

/** The skills that admins define in the database. */
export const SKILL_SOURCES: SkillSource[] = [loadResourceSkills, loadMcpSkills];

export function createRegistry(customFolder?: string): Registry {
  const builtIn = new Registry(BASICS, SKILLS);
  if (!customFolder) return builtIn;
  const taken = [...SKILLS, ...builtIn.functions].map(({ name }) => name);
  return new Registry(BASICS, [...SKILLS, ...loadCustomSkills(customFolder, taken)]);
}
