import { spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SnmpLogin } from '../core/snmp/logins';

const SNMPD = '/usr/sbin/snmpd';

/** Why no real Net-SNMP agent can run here, if none can. */
export const whyNoSnmpd = existsSync(SNMPD) ? undefined : `${SNMPD} is not installed`;

/** A UDP port on loopback that takes requests and never answers. */
export async function silentUdpPort(): Promise<{ port: number; close(): Promise<void> }> {
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  await once(socket, 'listening');
  return { port: socket.address().port, close: () => new Promise<void>((resolve) => socket.close(resolve)) };
}

export interface Snmpd {
  port: number;
  /** Bodies for PUT /v1/objects/:object/snmp. */
  v2c: SnmpLogin;
  v3: SnmpLogin;
  close(): Promise<void>;
}

/** Net-SNMP's agent on 127.0.0.1. `config` is more lines of snmpd.conf, such as `override .1.3.6.1.4.1.8072.9.1.0 integer 5`. */
export async function startSnmpd(config: string[] = []): Promise<Snmpd> {
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-snmpd-'));
  const { port, close: release } = await silentUdpPort();
  await release();
  const v2c = { version: '2c', port, community: 'c0mmunity-of-the-lab' } as const;
  const v3 = {
    version: '3',
    port,
    username: 'monitor',
    authProtocol: 'sha256',
    authPassword: 'auth-phrase-of-the-lab',
    privProtocol: 'aes',
    privPassword: 'priv-phrase-of-the-lab',
  } as const;
  const lines = [
    `agentaddress udp:127.0.0.1:${port}`,
    `rocommunity ${v2c.community} 127.0.0.0/8`,
    `createUser ${v3.username} SHA-256 ${v3.authPassword} AES ${v3.privPassword}`,
    `rouser ${v3.username} priv`,
    'dontLogTCPWrappersConnects yes',
    ...config,
  ];
  const file = join(folder, 'agent.conf');
  writeFileSync(file, `${lines.join('\n')}\n`);

  const child = spawn(SNMPD, ['-f', '-Le', '-C', '-c', file, '-I', '-smux'], {
    env: { PATH: process.env.PATH, MIBS: '', SNMP_PERSISTENT_DIR: folder },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  await new Promise<void>((resolve, reject) => {
    let log = '';
    child.stderr.on('data', (chunk) => {
      log += chunk;
      if (log.includes('NET-SNMP version')) resolve();
    });
    exited.then(() => reject(new Error(`snmpd did not start: ${log}`)), reject);
  });

  return {
    port,
    v2c,
    v3,
    async close() {
      child.kill('SIGKILL');
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
