import { useEstate } from './estate';

const estate = useEstate();

// Both ends of every connection run in this process, so the figures include the servers' work.
test.each([20, 200])('one command on %i nodes at once', async (size) => {
  const nodes: number[] = [];
  while (nodes.length < size) nodes.push((await estate.addLabNode({ username: `fleet${size}` })).id);

  const time = async (options = {}) => {
    const [start, cpu] = [performance.now(), process.cpuUsage()];
    const results = await Promise.all(nodes.map((id) => estate.run(id, 'uptime', options)));
    const { user, system } = process.cpuUsage(cpu);
    expect(results.every(({ ok }) => ok)).toBe(true);
    return `${Math.round(performance.now() - start)} ms (CPU ${Math.round((user + system) / 1000)} ms)`;
  };
  const figures = {
    firstLogin: await time(),
    pooled: await time(),
    write: await time({ beforeSend: async () => {} }),
  };
  process.stdout.write(`${size} nodes: ${JSON.stringify(figures)}\n`);
});
