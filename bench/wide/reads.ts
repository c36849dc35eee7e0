import { ROOT_ID } from '../../core/estate/objects';
import { FIRST_NODE, FIRST_SITE, GROUP } from './fill';
import {
  type ByRoute,
  call,
  collectionOf,
  type Field,
  type Input,
  type Route,
  type RouteKey,
  routesFor,
} from './openapi';
import { type Group, type Pass, type Row, rowOf } from './rows';
import { isSkipped } from './skipped';
import { nodesOfSite, prose, recordsOf, valueToRead } from './values';

const READING_POSTS: RouteKey[] = ['search-objects', 'classify-command', 'check-script'];
const SIZES = ['limit', 'points', 'maxLines', 'length'];

/** Where a field's name and type do not give a value that the route takes. */
function particularsOf(pass: Pass): ByRoute<Input> {
  const [, secondNode] = nodesOfSite(pass, 2);
  const ends = { from: FIRST_NODE, to: nodesOfSite(pass, 100).at(-1) };
  const backups = { node: pass.scale === 1 ? FIRST_NODE : secondNode };
  return {
    'list-attachments': { kind: 'task', id: pass.user.own },
    'get-change-node': { nodeId: FIRST_NODE },
    'search-documents': { query: 'uplink packets' },
    'get-event-template': { name: 'SYS_NODE_DOWN' },
    'get-group': { id: GROUP },
    'find-software-package': { name: 'package-1' },
    'get-log-schema': { log: 'syslog' },
    'lookup-oui': { mac: '00:00:0c:00:00:01' },
    'get-change-policy': { id: FIRST_NODE },
    'get-file-roots': { id: FIRST_NODE },
    'get-backup-content': backups,
    'compare-backups': backups,
    'compare-runs': { with: recordsOf(pass).runs },
    'follow-run': { id: 3 * (100 + pass.user.own) - 2 },
    'get-schedule': { id: pass.user.own },
    'get-script': { name: 'script-1' },
    'get-setting': { name: 'AI.Name' },
    'locate-address': { address: '127.64.0.5' },
    'find-network-path': ends,
    'trace-route': ends,
    'get-user': { id: 2 },
    'search-objects': { name: 'node' },
    'classify-command': { platform: 'linux', command: 'uptime | head; '.repeat(2 * pass.scale) },
    'check-script': { source: `// ${prose(pass, 10)}\nreturn 1` },
  };
}

/** Cases that no single filter makes, or that only some values of one make slow. */
function extrasOf({ estate, user }: Pass): ByRoute<Input[]> {
  const top = user.name === 'admin' ? ROOT_ID : FIRST_SITE;
  return {
    'get-object': [{ object: top }],
    'explain-object-status': [{ object: top }],
    'find-objects': [{ parentId: top }, { status: 'critical' }, { text: 'node' }, { class: 'node' }],
    'list-history': [{ trigger: 'alert' }],
    'list-approvals': [{ state: 'pending' }],
    'list-tasks': [{ state: 'waiting' }],
    'list-events': [{ objectId: top }],
    'list-audit': [{ objectId: FIRST_SITE }],
    'list-assets': [{ attribute: 'serial', equals: `SN${estate.nodes}` }],
    'search-log': [{ text: 'sshd established' }],
  };
}

/** Filters that are refused without another, or whose values must be those of a row. */
const DEPENDENT: ByRoute<string[]> = {
  'list-assets': ['attribute', 'equals', 'min', 'max', 'missing'],
  'get-backup-content': ['backupId'],
  'compare-backups': ['from', 'to'],
  'get-historical-data': ['to'],
};

function usualInput(route: Route, pass: Pass): Input {
  const usualValue = ({ name, schema }: Field): unknown =>
    name === 'id' ? (recordsOf(pass)[collectionOf(route.path)] ?? 1) : valueToRead(name, schema, pass);
  const given = route.fields.filter(
    ({ name, required, schema }) => required || (SIZES.includes(name) && schema.default !== undefined),
  );
  return {
    ...Object.fromEntries(given.map((field) => [field.name, usualValue(field)])),
    ...particularsOf(pass)[route.key],
  };
}

/** The usual input, then the same with each filter in turn. */
function casesOf(route: Route, pass: Pass): Map<string, Input> {
  const usual = usualInput(route, pass);
  const left = ['after', ...SIZES, ...Object.keys(usual), ...(DEPENDENT[route.key] ?? [])];
  const cases = new Map<string, Input>([[route.key, usual]]);
  for (const { name, schema } of route.fields.filter(({ name }) => !left.includes(name))) {
    cases.set(`${route.key}?${name}`, { ...usual, [name]: valueToRead(name, schema, pass) });
  }
  for (const extra of extrasOf(pass)[route.key] ?? []) {
    const named = Object.entries(extra).map(([name, value]) => `${name}=${value}`);
    cases.set(`${route.key}?${named.join('&')}`, { ...usual, ...extra });
  }
  return cases;
}

export function isRead({ method, key }: Route): boolean {
  return method === 'GET' || READING_POSTS.includes(key);
}

function rowsOf(route: Route, pass: Pass): Row[] {
  const unscaled = usualInput(route, { ...pass, scale: 1 });
  if (pass.scale > 1 && JSON.stringify(unscaled) === JSON.stringify(usualInput(route, pass))) return [];
  return [...casesOf(route, pass)].map(([name, input]) => rowOf(name, () => call(pass, route, input)));
}

export const reads: Group = {
  name: 'API reads',
  limit: { ms: 200, spareMs: 6000 },
  samples: 2,
  async rows(pass) {
    const routes = (await routesFor(pass)).filter((route) => isRead(route) && !isSkipped(route.key));
    return routes.flatMap((route) => rowsOf(route, pass));
  },
};
