import { startApi } from '../support/api';

const address = (n: number, net: number) => `127.${net}.${n >> 8}.${n & 255}`;
const FILES: Record<string, [head: string, node: (n: number, net: number) => string]> = {
  csv: [
    'name,ip,os,site,user,password',
    (n, net) => `n${n},${address(n, net)},ios,site ${n % 100},ops,word-${n}`,
  ],
  'ansible-ini': ['[edge]', (n, net) => `n${n} ansible_host=${address(n, net)} ansible_network_os=ios`],
  'ansible-yaml': ['edge:\n  hosts:', (n, net) => `    n${n}:\n      ansible_host: ${address(n, net)}`],
  'ssh-config': ['Host n*\n ProxyJump gate.invalid', (n, net) => `Host n${n}\n HostName ${address(n, net)}`],
};

// Prints the table in docs/import.md. Not part of `npm test`.
test.each(Object.entries(FILES))(
  '%s',
  async (format, [head, node]) => {
    const lines = [`${format}: ms to create, to repeat, to change every address`];
    for (const size of [1000, 10_000]) {
      const api = await startApi();
      const times = [];
      for (const [outcome, net] of Object.entries({ created: 1, unchanged: 1, updated: 2 })) {
        const text = [head, ...Array.from({ length: size }, (_, n) => node(n, net))].join('\n');
        const start = performance.now();
        expect((await api.admin.post('/v1/import', text)).body[outcome]).toBeGreaterThanOrEqual(size);
        times.push(Math.round(performance.now() - start));
      }
      lines.push(`${size}: ${times.join(', ')}`);
      await api.close();
    }
    console.log(lines.join('\n'));
  },
  600_000,
);
