import { nextMove } from '../../engine/loop/next-move';
import { Transcripts } from '../../engine/loop/transcript';
import { advanceChange, takeStep } from '../../features/changes';
import { advancePlaybook } from '../../features/playbooks/advance';
import { queueRuns } from '../../features/playbooks/alarms';
import { type Client, type Installation, ok, RESTART } from '../rights/support';

export const STATE = 'systemctl show -p ActiveState nginx';
export const PLAN = {
  title: 'Restart nginx',
  trigger: { alarm: 'nginx is down' },
  preChecks: [{ command: STATE, expect: 'not-contains', value: '=active' }],
  commands: [RESTART],
  postChecks: [{ command: STATE, expect: 'contains', value: '=active' }],
  settleSeconds: 0,
  maxRunsPerDay: 10,
  cooldownSeconds: 0,
};

/** There is no worker, so these take its place. A test can then stop between any two steps. */
export function playbookTools(site: Installation) {
  let count = 0;

  /** A host whose nginx is down until it is restarted. */
  async function addHost(fields = {}) {
    const nginx = { up: false, restarts: 0, restartWorks: true };
    const exec = (command: string) => {
      if (command === RESTART) Object.assign(nginx, { up: nginx.restartWorks, restarts: nginx.restarts + 1 });
      return { stdout: `ActiveState=${nginx.up ? 'active' : 'failed'}\n`, stderr: '', exitCode: 0 };
    };
    return { ...(await site.addNode(`web-${++count}`, fields, { attach() {}, exec })), nginx };
  }

  async function alert({ name }: { name: string }, message = 'nginx is down', key = `alert-${++count}`) {
    await ok(site.admin.post('/v1/intake/generic', { key, host: name, severity: 'critical', message }));
    const [id] = await site.db.column<number>`select max(id) from alarms`;
    return { id: id!, clear: () => ok(site.admin.post('/v1/intake/generic', { key, status: 'resolved' })) };
  }

  /** Takes a change through its steps, up to but not including `stopAt`. */
  async function carryOut(changeId: number, stopAt?: string) {
    for (;;) {
      const move = await advanceChange(site.gate, changeId);
      if (move.kind !== 'act' || move.steps[0].step === stopAt) return;
      await takeStep(site.gate, changeId, move.steps[0].nodeId, move.steps[0].step);
    }
  }

  async function approve(approvalId: number, client: Client = site.admin, remarks = {}) {
    const { runId } = await ok(client.post(`/v1/approvals/${approvalId}/approve`, remarks));
    await site.run(runId).proceed();
    await nextMove({ ...site.gate, transcripts: new Transcripts() }, runId);
  }

  function follow(id: number) {
    const path = `/v1/playbooks/${id}`;
    const runs = async () => (await ok(site.admin.get(`${path}/runs`))).items.reverse();
    const running = async () => (await runs()).filter(({ state }) => state === 'running');
    /** Three workers decide at once. */
    async function start() {
      await Promise.all([1, 2, 3].map(() => queueRuns(site.db).then(() => advancePlaybook(site.gate, id))));
      return running();
    }
    /** Returns the states of all its runs, once none is under way. */
    async function settle() {
      for (let open = await start(); open.length > 0; open = await start())
        for (const { changeId } of open) await carryOut(changeId);
      return (await runs()).map(({ state }) => state);
    }
    const pages = () =>
      site.db.column<string>`select body from messages where type = 'alert' and link = ${`/playbooks/${id}`}`;
    return { id, path, runs, start, settle, pages, get: () => ok(site.admin.get(path)) };
  }

  async function create(nodes: { id: number }[], fields = {}, client: Client = site.admin) {
    const body = { ...PLAN, nodes: nodes.map(({ id }) => id), ...fields };
    const { id, approvalId } = await ok(client.post('/v1/playbooks', body));
    return { ...follow(id), approvalId, body };
  }

  async function active(nodes: { id: number }[], fields = {}, approver?: Client) {
    const playbook = await create(nodes, fields);
    await approve(playbook.approvalId, approver);
    return playbook;
  }

  return { addHost, alert, carryOut, approve, follow, create, active };
}
