import { PASSWORD } from '../support';
import { FIRST_NODE, FIRST_SITE } from './fill';
import type { ByRoute, Input, RouteKey } from './openapi';
import type { Pass } from './rows';
import { newName, nodesOfSite, prose } from './values';

/** Calls another route, untimed, and returns its reply. */
export type Make = (key: RouteKey, input?: Input) => Promise<Input>;
type Particular = (pass: Pass, make: Make) => Input | Promise<Input>;

/** Nothing listens there, and nothing that is made here is ever switched on. */
export const NOWHERE = 'http://127.0.0.1:1';
const FAR_OFF = { startAt: '2097-01-01T00:00:00Z' };

function listOf<Item>({ scale }: Pass, usual: number, item: (index: number) => Item): Item[] {
  return Array.from({ length: usual * scale }, (_, index) => item(index));
}

export async function newAlarms(pass: Pass, make: Make, usual = 1): Promise<number[]> {
  const message = newName(pass);
  const body = listOf(pass, usual, (n) => ({
    key: `${message}-${n}`,
    node: 'node-1',
    severity: 'minor',
    message,
  }));
  await make('send-generic-alerts', { body });
  return pass.estate.db.column<number>`
    select id from alarms where object_id = ${FIRST_NODE} and active and message = ${message}`;
}

const onAlarm: Particular = async (pass, make) => ({ id: (await newAlarms(pass, make))[0] });
const onNode: Particular = () => ({ id: FIRST_NODE });
const onFirst: Particular = () => ({ id: 1 });
const onSetting: Particular = () => ({ name: 'AI.MaxRunTime', value: 1800 });
const onSkill: Particular = () => ({ type: 'S', name: 'ssh' });
const onTask: Particular = () => ({ kind: 'task', id: 101, documentId: 1 });

export const plan = (pass: Pass): Input => ({
  title: newName(pass),
  nodes: nodesOfSite(pass, 10 * pass.scale),
  commands: listOf(pass, 10, (n) => `vlan ${n + 2}`),
  rollback: listOf(pass, 10, (n) => `no vlan ${n + 2}`),
  postChecks: [{ command: 'show version', expect: 'succeeds' }],
});

export const playbook = (pass: Pass): Input => ({
  ...plan(pass),
  trigger: { alarm: 'No alarm has this message' },
  preChecks: [{ command: 'show vlan', expect: 'contains', value: 'suspended' }],
  maxRunsPerDay: 3,
});

/** Undoes what `key` does, after doing it. */
function after(key: RouteKey, particular: Particular): Particular {
  return async (pass, make) => {
    const input = await particular(pass, make);
    await make(key, input);
    return input;
  };
}

function madeBy(key: RouteKey, input?: Input): Particular {
  return async (_, make) => ({ id: (await make(key, input)).id });
}

const named: Particular = (pass) => ({ name: newName(pass) });
const ownNode: Particular = async (_, make) => ({ object: (await make('create-object')).id });
const linked: Particular = async (pass, make) => ({
  ...(await madeBy('create-asset')(pass, make)),
  ...(await ownNode(pass, make)),
});
const incidentAndAlarm: Particular = async (pass, make) => ({
  ...(await madeBy('create-incident')(pass, make)),
  alarmId: (await newAlarms(pass, make))[0],
});
const grant: Particular = () => ({ objectId: FIRST_NODE, principalId: 4, rights: ['read'] });
const manyNodes: Particular = async (pass, make) => ({
  objects: await Promise.all(listOf(pass, 10, async () => (await make('create-object')).id)),
});
const secret: Particular = (pass) => ({ name: newName(pass), value: PASSWORD });
const threshold = madeBy('add-threshold');

/** What a write needs beyond the values that its fields' names and types give. */
export const PARTICULARS: ByRoute<Particular> = {
  'run-agent': () => FAR_OFF,
  'nxai-disable-item': onSkill,
  'nxai-enable-item': onSkill,
  'nxai-review-observation': onFirst,
  'acknowledge-alarm': onAlarm,
  'resolve-alarm': onAlarm,
  'terminate-alarm': onAlarm,
  'link-asset': linked,
  'unlink-asset': after('link-asset', linked),
  'autofill-asset': onFirst,
  'attach-document': onTask,
  'detach-document': after('attach-document', onTask),
  'create-change': plan,
  'update-change': plan,
  'create-channel': () => ({ destination: { kind: 'webhook', url: NOWHERE }, enabled: false }),
  'create-credential': () => ({ password: PASSWORD }),
  'replace-credential': () => ({ password: PASSWORD }),
  'create-epp-rule': () => ({ enabled: false, stop: true }),
  'enable-epp-rule': madeBy('create-epp-rule', { events: ['SYS_ALERT_TEST'] }),
  'create-event-template': (pass) => ({ name: newName(pass).toUpperCase() }),
  'raise-event': async (_, make) => ({ name: (await make('create-event-template')).name }),
  'save-host-command': () => ({ template: 'uptime' }),
  'delete-host-command': after('save-host-command', named),
  'forget-host-key': ({ estate }) => estate.db.one`select max(id) as id from host_keys`,
  'import-nodes': (pass) => {
    const prefix = newName({ ...pass, scale: 1 });
    const lines = listOf(pass, 100, (n) => `${prefix}-${n},127.2.${n >> 8}.${n & 255},ios,ops,word-${n}`);
    return { body: ['name,ip,os,user,password', ...lines].join('\n') };
  },
  'create-incident-from-alarms': async (pass, make) => ({ alarmIds: await newAlarms(pass, make, 5) }),
  'link-alarms-to-incident': async (pass, make) => ({ alarmIds: await newAlarms(pass, make, 5) }),
  'link-alarm-to-incident': incidentAndAlarm,
  'unlink-alarm-from-incident': after('link-alarm-to-incident', incidentAndAlarm),
  'assign-incident': () => ({ user: 'admin' }),
  'set-incident-state': () => ({ state: 'in-progress' }),
  'send-alertmanager-alerts': (pass) => {
    const alertname = newName(pass);
    const alerts = listOf(pass, 100, (n) => ({
      status: 'firing',
      labels: { alertname, instance: `node-${n + 1}` },
    }));
    return { body: { alerts } };
  },
  'send-generic-alerts': (pass) => ({
    body: { node: 'node-1', severity: 'minor', message: newName(pass) },
  }),
  'send-logs': (pass) => ({
    body: listOf(pass, 100, (n) => ({ host: 'node-1', message: `Line ${n}` })),
  }),
  login: () => ({ username: 'admin', password: PASSWORD }),
  'start-maintenance': ownNode,
  'edit-memory': (pass) => ({ id: 1, value: prose(pass, 1) }),
  'save-memory': () => ({ object: FIRST_NODE + 1 }),
  'create-metric': () => ({ origin: 'push' }),
  'push-samples': (pass) => ({
    samples: listOf(pass, 4, (n) => ({ name: `load-${n % 4}`, value: n, time: new Date(Date.now() - n) })),
  }),
  'create-object': () => ({
    class: 'node',
    parentId: FIRST_SITE + 1,
    address: '127.0.0.1',
    managed: false,
  }),
  'set-change-policy': onNode,
  'set-file-roots': (pass) => ({
    id: FIRST_NODE + 1,
    roots: listOf(pass, 2, (n) => `/srv/${n}`),
  }),
  'override-change-policy': onNode,
  'set-grant': grant,
  'remove-grant': after('set-grant', grant),
  'remove-object-ai-data': after('set-object-ai-data', (pass) => ({
    object: FIRST_NODE,
    key: newName(pass),
  })),
  'set-snmp-login': () => ({ version: '2c', community: PASSWORD }),
  'delete-snmp-login': after('set-snmp-login', ownNode),
  'create-schedule': (pass) => ({ prompt: prose(pass, 10), when: FAR_OFF.startAt }),
  'save-script': (pass) => ({ source: `// ${prose(pass, 10)}\nreturn 1` }),
  'delete-script': after('save-script', named),
  'create-server-action': () => ({ action: { type: 'notify' } }),
  'change-setting': onSetting,
  'reset-setting': onSetting,
  'create-source': (pass) => ({ name: newName(pass, 40), kind: 'prometheus', url: NOWHERE }),
  'create-task': () => FAR_OFF,
  'resume-task': after('pause-task', madeBy('create-task')),
  'edit-threshold': threshold,
  'delete-threshold': threshold,
  'mark-network-map': (pass) => ({ note: prose(pass, 1, 200) }),
  'update-objects': async (pass, make) => ({ ...(await manyNodes(pass, make)), addTags: ['spare'] }),
  'delete-objects': manyNodes,
  'start-bulk-maintenance': manyNodes,
  'create-playbook': playbook,
  'update-playbook': playbook,
  'create-provider': (pass) => ({ name: newName(pass, 30), type: 'ollama', url: NOWHERE }),
  'set-secret': secret,
  'delete-secret': after('set-secret', secret),
  'set-escalation-policy': () => ({ object: FIRST_SITE, steps: [{ afterMinutes: 5, notify: ['admin'] }] }),
  'create-alert-sender': () => ({ baseUrl: NOWHERE }),
  'upload-document': (pass) => ({ name: `${newName(pass)}.md`, body: prose(pass, 100) }),
  'save-trap-credential': (pass) => ({ version: '2c', community: newName(pass) }),
};
