import { firing, notification, resolved, startIntake } from './support';

const ALERTS = 10_000;

// Prints the table in docs/alerts.md. Not part of `npm test`.
test.each([10_000, 100, 1])(
  '%i alerts a request',
  async (size) => {
    const intake = await startIntake();
    const nodes = Array.from({ length: ALERTS }, (_, n) => `node-${n}.lab.invalid`);
    await intake.admin.post('/v1/import', nodes.join('\n'));
    const lines = [`${size} alerts a request, ms`];
    for (const [what, make] of Object.entries({ raise: firing, repeat: firing, clear: resolved })) {
      const alerts = nodes.map((node, n) => ({
        ...make({ instance: `${node}:9100`, job: 'snmp', ifName: `Gi0/${n % 48}` }),
        annotations: { summary: `The uplink of ${node} is down` },
        fingerprint: `${n}`,
      }));
      const start = performance.now();
      const senders = Array.from({ length: 64 }, async () => {
        while (alerts.length > 0) {
          expect((await intake.send('alertmanager', notification(...alerts.splice(0, size)))).status).toBe(
            200,
          );
        }
      });
      await Promise.all(senders);
      lines.push(`${what}: ${Math.round(performance.now() - start)}`);
    }
    expect(await intake.db.column`select count(object_id) from alarms`).toEqual([ALERTS]);
    console.log(lines.join('\n'));
    await intake.close();
  },
  900_000,
);
