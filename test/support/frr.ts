import { execFileSync } from 'node:child_process';
import { ENV, RealLab, type RealNode, whyNoLab } from '../../lab/real';

export const whyNoRouters = whyNoLab;

/** Real FRR routers from `lab/real`, with commands that wait for their result. A login starts in vtysh. */
export function createRouterLab() {
  const lab = new RealLab();

  async function addRouter(name: string) {
    const node = await lab.addNode(name, { forceCommand: 'exec vtysh' });
    await node.startFrr(['bgpd']);
    const exec = (...command: string[]) =>
      execFileSync('nsenter', node.enter(...command), { encoding: 'utf8', env: ENV });
    const vtysh = (...lines: string[]) => exec('vtysh', ...lines.flatMap((line) => ['-c', line]));
    return { name, node, ssh: node.ssh, exec, vtysh };
  }

  return {
    addRouter,
    /** Gives each of the two an `eth0`, with a cable between them. */
    connect: (a: { node: RealNode }, b: { node: RealNode }) =>
      lab.connect({ node: a.node, port: 'eth0' }, { node: b.node, port: 'eth0' }),
    stop: () => lab.stop(),
  };
}
