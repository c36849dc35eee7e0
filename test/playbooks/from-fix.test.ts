import { loadActor } from '../../core/access/load-actor';
import { getApproval } from '../../engine/gate/approval-views';
import { suggestPlaybooks } from '../../features/playbooks/suggestions';
import { approvalCard } from '../../features/slack/card';
import { ok, RESTART, useInstallation } from '../rights/support';
import { playbookTools, STATE } from './support';

const site = useInstallation();
const { addHost, alert, approve, follow } = playbookTools(site);
const MESSAGE = 'nginx is down (again?)';

/** A task reads the state, restarts nginx with a person's approval, and reads the state again. */
async function fixByHand(web: Awaited<ReturnType<typeof addHost>>) {
  web.nginx.up = false;
  const alarm = await alert(web, MESSAGE);
  const task = await site.startTask(site.admin);
  const ssh = (command: string) => task.call('execute-ssh-command', { node: web.name, command });
  await ssh(STATE);
  const { approvalId } = await ssh(RESTART);
  expect((await site.admin.get(`/v1/approvals/${approvalId}/playbook`)).status).toBe(409);
  await ok(site.admin.post(`/v1/approvals/${approvalId}/approve`));
  await task.proceed();
  await ssh(STATE);
  await alarm.clear();
  return approvalId;
}

async function suggestions() {
  await suggestPlaybooks(site.db);
  return site.db.column<string>`select link from messages where title like 'The same fix%'`;
}

test('a fix that has worked twice is suggested once, and its draft fixes the next alarm', async () => {
  const web = await addHost();
  await fixByHand(web);
  expect(await suggestions()).toEqual([]);
  const approvalId = await fixByHand(web);
  await suggestions();
  await fixByHand(web);
  expect(await suggestions()).toEqual([`/playbooks/new?approval=${approvalId}`]);

  const approval = await getApproval(site.db, (await loadActor(site.db, site.admin.id))!, approvalId!);
  const card = approvalCard([approval], 'print', {
    path: '/approvals/1',
    url: 'http://127.0.0.1/approvals/1',
  });
  expect(JSON.stringify(card)).toContain(`http://127.0.0.1/playbooks/new?approval=${approvalId}`);

  const draft = await ok(site.admin.get(`/v1/approvals/${approvalId}/playbook`));
  expect(draft).toMatchObject({
    trigger: { source: 'generic' },
    nodes: [web.name],
    preChecks: [{ command: STATE, expect: 'equals', value: 'ActiveState=failed' }],
    commands: [RESTART],
    postChecks: [{ command: STATE, expect: 'equals', value: 'ActiveState=active' }],
  });
  const playbook = await ok(site.admin.post('/v1/playbooks', draft));
  await approve(playbook.approvalId);
  web.nginx.up = false;
  await alert(web, MESSAGE);
  expect([await follow(playbook.id).settle(), web.nginx.up]).toEqual([['fixed'], true]);
});
