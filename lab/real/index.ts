import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ENV, type NodeOptions, RealNode } from './node';

export { writeFiles } from './boot';
export { ENV, type RealNode } from './node';

/** Debian's packages, each with a file that shows that it is installed. */
const PACKAGES = {
  frr: '/usr/lib/frr/bgpd',
  'openssh-server': '/usr/sbin/sshd',
  iproute2: '/usr/bin/ss',
};

/** Why no real nodes can run here, if none can. `more` names further packages in the way of `PACKAGES`. */
export function whyNoLab(more: Record<string, string> = {}): string | undefined {
  if (process.platform !== 'linux' || process.getuid?.() !== 0) return 'it needs root on Linux';
  const missing = Object.entries({ ...PACKAGES, ...more }).filter(([, file]) => !existsSync(file));
  if (missing.length > 0) return `it needs these Debian packages: ${missing.map(([name]) => name).join(' ')}`;
  const probe = [
    '--map-root-user',
    '--net',
    '--pid',
    '--fork',
    '--mount-proc',
    'ip',
    'link',
    'add',
    'type',
    'veth',
  ];
  if (spawnSync('unshare', probe, { env: ENV }).status !== 0)
    return 'this system does not allow user and network namespaces with veth links';
  return undefined;
}

export interface CableEnd {
  node: RealNode;
  port: string;
  mac?: string;
}

function generateKey(): { privateKey: string; publicKey: string } {
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-lab-'));
  const file = join(folder, 'key');
  try {
    spawnSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'lab', '-f', file]);
    return { privateKey: readFileSync(file, 'utf8'), publicKey: readFileSync(`${file}.pub`, 'utf8') };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * Real Linux nodes in namespaces. A node has no link but those made by `connect`, so none of its packets can
 * leave. Nothing is kept on disk, and every node ends when this process does.
 */
export class RealLab {
  private readonly nodes: RealNode[] = [];
  private keys?: ConstructorParameters<typeof RealNode>[1];

  async addNode(name: string, options: NodeOptions = {}): Promise<RealNode> {
    this.keys ??= { ...generateKey(), hostKey: generateKey().privateKey };
    const node = new RealNode(name, this.keys, options);
    this.nodes.push(node);
    await node.boot();
    return node;
  }

  /** Both ports start down. Packets are not merged on the link, so that its MTU counts as on a real one. */
  async connect(a: CableEnd, b: CableEnd): Promise<void> {
    const end = ({ node, port, mac }: CableEnd): string[] => [
      ...['name', port, 'netns', node.pid, 'gso_max_segs', '1'],
      ...(mac ? ['address', mac] : []),
    ];
    await promisify(execFile)('ip', ['link', 'add', ...end(a), 'type', 'veth', 'peer', ...end(b)], {
      env: ENV,
    });
  }

  async stop(): Promise<void> {
    await Promise.all(this.nodes.splice(0).map((node) => node.stop()));
  }
}
