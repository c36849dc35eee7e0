import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MockActivityEnvironment } from '@temporalio/testing';
import { DefaultLogger } from '@temporalio/worker';
import { createActivities } from '../../activities';
import { raiseAlarms } from '../../core/estate/alarms';
import { pollDueNodes } from '../../core/estate/polling';
import { postMessage } from '../../core/messages/post';
import { reportProgress } from '../../engine/gate/progress';
import { loadConfig } from '../../engine/providers/config';
import type { TaskStep } from '../../engine/tasks/advance';
import { processEvents } from '../../features/event-rules/process';
import { configuration } from '../../features/inventory/configuration';
import { Listeners } from '../../features/logs/intake/listeners';
import { sendPages } from '../../features/paging/job';
import { watchIdleness } from '../../features/terminals/watch';
import { createLinuxHost } from '../../lab/linux';
import { type LabScript, startLabModel } from '../../lab/model';
import { startSnmpd } from '../../lab/snmpd';
import { startLabSsh } from '../../lab/ssh';
import { openServices } from '../../workers/services';
import { serveApi } from '../support/api';
import { openDatabase } from '../support/database';
import { call, finish, LAB_PASSWORD, replies, ssh } from '../support/nocturne';

const LOGIN = { username: 'ops', password: LAB_PASSWORD };
const RESTART = ssh('web-1', 'sudo systemctl restart nginx');
const QUESTION = call('ask-user-confirmation', { question: 'Go on?' });

/**
 * Short pieces of work that between them obey every setting. They call the real activities, with no Temporal and no
 * waiting. A setting may make Nocturne refuse or cut short the work, so they throw only if Nocturne breaks.
 */
export async function startExercises() {
  let script: LabScript = replies();
  const model = await startLabModel((request) => script(request));
  const host = await startLabSsh(createLinuxHost('web-1'), LOGIN);
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-settings-'));
  writeFileSync(join(folder, 'nocturne.conf'), model.configFor('chat'));
  const database = await openDatabase();
  const services = await openServices(
    database.url,
    randomBytes(32),
    await loadConfig(join(folder, 'nocturne.conf'), {}),
  );
  const api = await serveApi({ services });
  const { db } = services;
  const { signal } = new AbortController();
  const activities = createActivities(services);
  const inActivity = <Result>(work: () => Promise<Result>) =>
    new MockActivityEnvironment(undefined, { logger: new DefaultLogger('ERROR') }).run(
      work,
    ) as Promise<Result>;
  const unique = () => randomBytes(4).toString('hex');

  async function request(method: 'get' | 'post', path: string, input?: object) {
    const { status, body } = await (method === 'get' ? api.admin.get(path) : api.admin.post(path, input));
    if (status >= 500 && status !== 503) throw new Error(`${path} answered ${status}`);
    return body;
  }
  const post = (path: string, input: object = {}) => request('post', path, input);

  /** Says yes to whatever waits for a person, and returns whether anything did. */
  async function sayYes(runId: number) {
    const { items: approvals } = await request('get', `/v1/approvals?state=pending&runId=${runId}`);
    const { items: questions } = await request('get', `/v1/questions?state=pending&runId=${runId}`);
    for (const { id } of approvals) await post(`/v1/approvals/${id}/approve`);
    for (const { id } of questions) await post(`/v1/questions/${id}/answer`, { answer: 'yes' });
    return approvals.length + questions.length > 0;
  }

  /** What the run's workflow would do, for a few moves. A run that has not ended by then is cancelled. */
  async function carryOut(runId: number) {
    for (let moves = 0; moves < 12; moves++) {
      const move = await activities.nextMove(runId);
      if (move.kind === 'end' || (move.kind === 'wait' && !(await sayYes(runId)))) break;
      if (move.kind === 'act')
        for (const { id } of move.calls) await activities.callFunction(runId, id, false);
      if (move.kind !== 'think') continue;
      const isOutage = await activities.callModel(runId, move.iteration).then(
        () => false,
        (error) => error.type === 'provider-outage' || Promise.reject(error),
      );
      if (isOutage) break;
    }
    await activities.cancelRun(runId);
  }

  function follow(
    plan: (id: number) => Promise<TaskStep>,
    id: number | undefined,
    answer: LabScript = replies(),
  ) {
    script = answer;
    return inActivity(async () => {
      if (id === undefined) return;
      const next = await plan(id);
      if (next.kind !== 'run') return;
      await carryOut(next.runId);
      await plan(id);
    });
  }

  const runJob = (workflow: string, subjectId = 0) =>
    inActivity(() => activities.runJobStep(workflow, subjectId));

  const task = async (answer: LabScript) =>
    follow(activities.beginTaskIterationIfDue, (await post('/v1/tasks', { prompt: 'Look.' })).id, answer);

  const node = { class: 'node', name: 'web-1', address: '127.0.0.1', platform: 'linux' };
  const { id: nodeId } = await post('/v1/objects', { ...node, ssh: { ...LOGIN, port: host.port } });
  const { id: agentId } = await post('/v1/agents', { name: 'auditor', prompt: 'Check.' });
  await post('/v1/event-rules', { name: 'All', events: ['SYS_ALARM_RAISED'], incident: { analyze: true } });
  const destination = { kind: 'webhook', url: `${api.url}/nowhere` };
  const { id: channelId } = await post('/v1/channels', { name: 'hook', destination });
  const agent = await startSnmpd();
  await api.admin.put(`/v1/objects/${nodeId}/snmp`, agent.v2c);

  const exercises: Record<string, () => Promise<unknown>> = {
    upkeep: () => runJob('upkeep'),
    'a task that repeats': () => task(replies(finish('Fine.', { nextRunSeconds: 60 }))),
    'a task that asks and writes': () => task(replies({ calls: [QUESTION] }, { calls: [RESTART] })),
    'a task in an outage': async () => {
      await task(() => ({ status: 503 }));
      await db.run`delete from provider_outages`;
    },
    async 'a chat'() {
      const { id } = await post('/v1/chats');
      await post(`/v1/chats/${id}/messages`, { message: 'Hello' });
      await follow(activities.findLatestTurn, id, replies({ calls: [QUESTION] }));
    },
    'an agent': async () =>
      follow(
        activities.beginTaskIterationIfDue,
        (await post(`/v1/agents/${agentId}/run`, { prompt: 'Look.' })).id,
      ),
    snapshots: () => runJob('snapshots'),
    async 'an operator that proposes'() {
      const { id } = await post('/v1/operators', { name: unique(), enabled: true });
      await follow(
        activities.beginOperatorIterationIfDue,
        id,
        replies({ calls: [ssh('web-1', `mkdir /tmp/${unique()}`)] }),
      );
      await api.admin.delete(`/v1/operators/${id}`);
    },
    async 'an operator that fails'() {
      const { id } = await post('/v1/operators', { name: unique(), enabled: true });
      await follow(activities.beginOperatorIterationIfDue, id, () => ({ stop: 'refusal' }));
      await api.admin.delete(`/v1/operators/${id}`);
    },
    async 'an incident'() {
      await db.run`delete from incidents`;
      await post('/v1/intake/generic', { name: unique(), node: node.name, severity: 'major' });
      while ((await processEvents({ ...services, signal })).kind !== 'end');
      await runJob('analyses');
    },
    async 'a notification that fails'() {
      await db.run`delete from deliveries`;
      await db.run`update channels set paused_until = null`;
      await postMessage(db, { type: 'alert', title: 'Look', body: '', to: { right: 'administer' } });
      await runJob('notification', channelId);
    },
    async paging() {
      await db.run`delete from pages`;
      await raiseAlarms(db, [
        { key: 'paged', source: 'test', objectId: null, severity: 'critical', message: 'Down' },
      ]);
      await sendPages(db);
    },
    // It looks at the write once, after 2 seconds.
    'a long write': () =>
      reportProgress(db, 0, { read: () => '', redact: services.redact }, AbortSignal.timeout(3000)),
    async polling() {
      await db.run`delete from reachability`;
      await pollDueNodes(db, signal);
    },
    'a search of logs': () => request('get', '/v1/logs/syslog/search'),
    'a search for suspects': () => post('/v1/diagnosis/suspects', { nodes: [node.name] }),
    'an SNMP read': () => post('/v1/snmp/read', { node: node.name, oids: ['1.3.6.1.2.1.1.3.0'] }),
    'a backup': () => configuration.store(db, nodeId, [`hostname ${unique()}`], services.vault),
    async 'log listeners'() {
      const listeners = new Listeners(services);
      await new Promise(setImmediate);
      await listeners.stop();
    },
    async 'an idle terminal'() {
      const closing = new AbortController();
      await watchIdleness(services, { signal: closing.signal, tell() {}, close() {} } as never);
      closing.abort();
    },
  };

  async function close() {
    await Promise.all([api.close(), model.close()]);
    await services.close();
    await Promise.all([host.close(), agent.close(), database.close()]);
    rmSync(folder, { recursive: true });
  }
  return { api, exercises, close };
}
