import type { Platform } from '../common/platforms';
import { eos } from './eos/cli';
import { exos } from './exos/cli';
import { frr } from './frr/cli';
import { junos } from './junos/cli';
import { nxos } from './nxos/cli';
import { routeros } from './routeros/cli';
import { ios } from './shared/cisco/cli';
import type { Cli } from './types/cli';
import { vrp } from './vrp/cli';

export type InteractivePlatform = Exclude<Platform, 'linux'>;

export const CLIS: Record<InteractivePlatform, Cli> = { nxos, ios, eos, junos, vrp, routeros, exos, frr };

/** Whether commands are typed at a terminal. Otherwise each is an SSH exec request. */
export function isInteractive(platform: Platform): platform is InteractivePlatform {
  return platform !== 'linux';
}

/** The terminal to ask for: wide, so that devices wrap neither echo nor output. */
export const PTY = { term: 'vt100', cols: 511, rows: 1000 } as const;

/** The user name to give the device's own SSH server. */
export function loginName(platform: Platform | null, username: string): string {
  if (platform === null || !isInteractive(platform) || username.includes('+')) return username;
  return username + (CLIS[platform].usernameSuffix ?? '');
}
