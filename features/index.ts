import { feature as agents } from '../engine/agents';
import { feature as chats } from '../engine/chats';
import type { Feature, Job } from '../engine/feature';
import { loadCustomSkills } from '../engine/gate/custom-skills';
import type { FunctionRegistry } from '../engine/gate/operation';
import { Registry } from '../engine/gate/registry';
import { feature as knowledge } from '../engine/knowledge';
import { feature as operators } from '../engine/operators';
import { feature as providers } from '../engine/providers';
import { feature as runs } from '../engine/runs';
import { feature as tasks } from '../engine/tasks';
import { runUpkeep } from '../engine/upkeep';
import { feature as access } from './access';
import { feature as activity } from './activity';
import { feature as alerts } from './alerts';
import { feature as approvals } from './approvals';
import { feature as assets } from './assets';
import { feature as audit } from './audit';
import { feature as backup } from './backup';
import { feature as briefing } from './briefing';
import { feature as changes } from './changes';
import { feature as diagnosis } from './diagnosis';
import { feature as estate } from './estate';
import { feature as eventRules } from './event-rules';
import { feature as files } from './files';
import { feature as handover } from './handover';
import { feature as importing } from './import';
import { feature as incidents } from './incidents';
import { feature as inventory } from './inventory';
import { feature as logs } from './logs';
import { feature as lookups } from './lookups';
import { feature as maintenance } from './maintenance';
import { feature as mcp } from './mcp';
import { feature as messages } from './messages';
import { feature as metrics } from './metrics';
import { feature as nxai } from './nxai';
import { feature as paging } from './paging';
import { feature as playbooks } from './playbooks';
import { feature as schedules } from './schedules';
import { feature as scripts } from './scripts';
import { feature as settings } from './settings';
import { feature as signOn } from './sign-on';
import { feature as slack } from './slack';
import { feature as snapshots } from './snapshots';
import { feature as sources } from './sources';
import { feature as ssh } from './ssh';
import { feature as terminals } from './terminals';
import { feature as topology } from './topology';

/** The one list that a new feature is added to. A model is offered functions and skills in this order. */
const ALL = [
  estate,
  ssh,
  terminals,
  changes,
  // It comes before the others that react to alarms, so that they see which alarms it has taken.
  playbooks,
  files,
  maintenance,
  incidents,
  eventRules,
  logs,
  metrics,
  assets,
  tasks,
  activity,
  handover,
  scripts,
  schedules,
  inventory,
  topology,
  snapshots,
  diagnosis,
  knowledge,
  lookups,
  sources,
  operators,
  messages,
  runs,
  agents,
  chats,
  providers,
  access,
  alerts,
  approvals,
  audit,
  backup,
  briefing,
  importing,
  mcp,
  nxai,
  paging,
  settings,
  signOn,
  slack,
] as const;

export const FEATURES: readonly Feature[] = ALL;

/** What the features declare under `Key`, with its exact types. */
type Declared<Key extends keyof Feature> = Extract<(typeof ALL)[number], Record<Key, unknown>>[Key];

/** Leaves out the functions that have no route. */
type WithRoute<Definition> = Definition extends { route?: infer At }
  ? [NonNullable<At>] extends [never]
    ? never
    : Definition & { route: NonNullable<At> }
  : never;

/** Every operation and function that has a route. The routes for NetXMS clients have no exact types, and are left out. */
export type RoutedDefinition =
  | Declared<'operations'>[number]
  | WithRoute<Declared<'functions'>[number] | Declared<'skill'>['functions'][number]>;

export type RoutedStream = Declared<'streams'>[number];

export type UpdateTopic = Declared<'topics'>[number];

export const JOBS: Job[] = [
  ...FEATURES.flatMap(({ jobs = [] }) => jobs),
  { workflow: 'upkeep', always: true, step: (context) => runUpkeep(context, FEATURES) },
];

export const TOPICS = FEATURES.flatMap(({ topics = [] }) => topics).sort() as UpdateTopic[];

export function createRegistry(customFolder?: string): FunctionRegistry {
  const basics = FEATURES.flatMap(({ functions = [] }) => functions);
  const skills = FEATURES.flatMap(({ skill }) => skill ?? []);
  const builtIn = new Registry(basics, skills);
  if (!customFolder) return builtIn;
  const taken = [...skills, ...builtIn.functions].map(({ name }) => name);
  return new Registry(basics, [...skills, ...loadCustomSkills(customFolder, taken)]);
}
