import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startSshd, whyNoSshd } from '../../lab/sshd';
import { summaryOf } from '../../temporal/summaries';
import { eventually } from '../support/eventually';
import { finish, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne({ embedded: true, format: 'anthropic' });

/** A service manager whose only unit is down until it is restarted, and which logs each restart. */
function createService() {
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-service-'));
  const restarts = join(folder, 'restarts');
  writeFileSync(restarts, '');
  writeFileSync(join(folder, 'error.log'), 'worker 812 was killed: out of memory\ndb_password=Tern-5519-x\n');
  writeFileSync(
    join(folder, 'systemctl'),
    `#!/bin/sh
    if [ "$1" = restart ]; then echo "$2" >> ${restarts}; exit 0; fi
    if [ -s ${restarts} ]; then echo active; else echo failed; exit 3; fi`,
  );
  chmodSync(join(folder, 'systemctl'), 0o755);
  return { folder, restarts: () => readFileSync(restarts, 'utf8') };
}

(whyNoSshd ? test.skip : test)(
  `a task reads a real server's log, waits for approval through kill -9, and restarts once ${whyNoSshd ?? ''}`,
  async () => {
    const service = createService();
    const { port, username, privateKey, stop } = await startSshd({ path: service.folder });
    const node = { class: 'node', name: 'web-1', address: '127.0.0.1', platform: 'linux' };
    await nocturne.ok(nocturne.admin.post('/v1/objects', { ...node, ssh: { port, username, privateKey } }));

    const task = await nocturne.task(
      replies(
        {
          thinking: 'Look first.',
          calls: [ssh('web-1', 'systemctl is-active web'), ssh('web-1', `tail ${service.folder}/error.log`)],
        },
        { text: 'It ran out of memory.', calls: [ssh('web-1', 'systemctl restart web')] },
        { calls: [ssh('web-1', 'systemctl is-active web')] },
        (request) => finish(`Restarted; it is now ${resultsIn(request).at(-1)!.split('\n')[1]}.`),
      ),
      { prompt: 'the web service is down: find out why and fix it' },
    );
    const approval = await task.approval();
    expect(approval).toMatchObject({
      command: 'systemctl restart web',
      class: 'write',
      rationale: 'It ran out of memory.',
    });
    await task.until('waiting');

    await nocturne.kill();
    await nocturne.start();
    expect(service.restarts()).toBe('');
    await nocturne.approve(approval);

    const done = await task.until('completed');
    expect(service.restarts()).toBe('web\n');
    expect(done).toMatchObject({ explanation: 'Restarted; it is now active.', assessment: 'evidenced' });
    const log = await nocturne.admin.get(`/v1/calls/${done.evidence[1].id}`);
    expect(log.body.output).toMatch(/out of memory\ndb_password=\[secret:\w+\]/);
    expect(JSON.stringify(task.requests.map(({ body }) => body))).not.toContain('Tern-5519-x');

    const audit = await nocturne.admin.get('/v1/audit?class=write');
    expect(audit.body.items).toMatchObject([
      {
        user: 'admin',
        node: 'web-1',
        command: 'systemctl restart web',
        approval: 'approved',
        result: 'done',
      },
      { operation: 'create-object' },
    ]);

    const workflow = `/temporal/api/v1/namespaces/default/workflows/${done.runs[0].workflowId}/history`;
    const history = await eventually(async () => {
      const { body } = await nocturne.admin.get(workflow);
      return JSON.stringify(body).includes('WORKFLOW_EXECUTION_COMPLETED') && JSON.stringify(body);
    });
    const shown = history.replace(/"data":"([^"]+)"/g, (_, data) => Buffer.from(data, 'base64').toString());
    expect(shown).toContain('Model call 4');
    expect(shown).toContain('execute-ssh-command on web-1');
    expect(shown).not.toMatch(/web service is down|out of memory|systemctl|Restarted/);

    const frameFor = async (content: string) =>
      (await nocturne.admin.get(`/temporal/render?content=${encodeURIComponent(content)}`)).body;
    expect(await frameFor(summaryOf({ workflow: 'run', subjectId: 7 })!)).toContain('<a href="/runs/7"');
    expect(await frameFor('<b>[Open](//example.org/1)')).not.toMatch(/<b>|<a /);

    expect(await nocturne.kill('SIGINT')).toBe(0);
    await stop();
    rmSync(service.folder, { recursive: true });
  },
  120_000,
);
