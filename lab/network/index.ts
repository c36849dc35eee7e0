import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { InteractivePlatform } from '../../core/platforms';
import { eos } from './dialects/eos';
import { exos } from './dialects/exos';
import { frr } from './dialects/frr';
import { ios } from './dialects/ios';
import { junos } from './dialects/junos';
import { nxos } from './dialects/nxos';
import { routeros } from './dialects/routeros';
import { vrp } from './dialects/vrp';
import { Shell } from './shell';
import type { Config, DeviceOptions, DeviceState, Dialect } from './types';

export type { DeviceOptions, DeviceState } from './types';

const DIALECTS: Record<InteractivePlatform, Dialect> = { ios, nxos, eos, junos, vrp, routeros, exos, frr };

export interface NetworkDevice {
  readonly platform: InteractivePlatform;
  /** Read it to see what commands did; change it to stage a fault. */
  readonly state: DeviceState;
  /** Every line typed in any session, empty ones and answers included, passwords left out. */
  readonly received: string[];
  /** Serves one terminal session on the stream. */
  attach(stream: Duplex): void;
}

export function createNetworkDevice(platform: InteractivePlatform, options: DeviceOptions): NetworkDevice {
  const dialect = DIALECTS[platform];
  const state = initialState(dialect, options);
  const received: string[] = [];
  let shell: Shell | undefined;
  return {
    platform,
    state,
    received,
    attach(stream) {
      if (!options.console && (state.running.sshOff || isCutOff(state, options)))
        return void stream.destroy();
      if (!options.console || !shell || shell.session.ended)
        shell = new Shell(dialect, state, options, received);
      if (!options.console) stream.write(shell.greet());
      serve(shell, stream, options.delayMs);
    },
  };
}

function isCutOff({ running }: DeviceState, { reachedThrough }: DeviceOptions): boolean {
  return reachedThrough !== undefined && !running.interfaces[reachedThrough]?.up;
}

function serve(shell: Shell, stream: Duplex, delayMs: number | undefined): void {
  const { state, options } = shell.session;
  let queue = Promise.resolve();
  stream.on('close', () => {
    if (shell.session.exclusive && !options.console) state.candidate = undefined;
  });
  stream.on('error', () => stream.destroy());
  stream.on('end', () => queue.then(() => stream.end()));
  stream.setEncoding('utf8').on('data', (keys: string) => {
    queue = queue.then(async () => {
      if (isCutOff(state, options)) return void stream.destroy();
      let shown = '';
      for (const key of keys) if (!shell.session.ended) shown += shell.press(key);
      if (delayMs) await sleep(delayMs, undefined, { ref: false });
      if (isCutOff(state, options)) stream.destroy();
      if (!stream.writable) return;
      stream.write(shown);
      if (shell.session.ended) stream.end();
    });
  });
}

function initialState(dialect: Dialect, { hostname, ntpServer = '192.0.2.123' }: DeviceOptions): DeviceState {
  const [uplink = ''] = dialect.interfaces;
  const running: Config = {
    hostname,
    interfaces: Object.fromEntries(
      dialect.interfaces.map((name) => [name, { up: true, description: name === uplink ? 'uplink' : '' }]),
    ),
    ntpServers: [ntpServer],
    bgpNeighbor: { address: '198.51.100.2', remoteAs: 64501, shutdown: false },
  };
  const log = [
    dialect.logLine('link', uplink, true),
    dialect.logLine('bgp', running.bgpNeighbor.address, true),
  ];
  return { running, saved: structuredClone(running), log, files: ['old.bin'], reloads: 0 };
}
