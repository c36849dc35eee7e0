import { eos } from './eos';
import { exos } from './exos';
import { frr } from './frr';
import { ios } from './ios';
import { junos } from './junos';
import { linux } from './linux';
import { nxos } from './nxos';
import { routeros } from './routeros';
import type { Cli } from './types/cli';
import type { DeviceDefinition, PlatformDefinition } from './types/definition';
import type { Readers } from './types/readers';
import { vrp } from './vrp';

/** The list of device platforms. Each key is a public name, and is stored on nodes. */
const DEVICES = { ios, nxos, eos, junos, vrp, routeros, exos, frr } satisfies Record<
  string,
  DeviceDefinition
>;

export const DEFINITIONS = { linux, ...DEVICES };

export type Platform = keyof typeof DEFINITIONS;
export type InteractivePlatform = keyof typeof DEVICES;

export const PLATFORMS = Object.keys(DEFINITIONS) as Platform[];
export const INTERACTIVE_PLATFORMS = Object.keys(DEVICES) as InteractivePlatform[];
export const ALL_DEFINITIONS: PlatformDefinition[] = Object.values(DEFINITIONS);

export const CLIS = Object.fromEntries(
  INTERACTIVE_PLATFORMS.map((name) => [name, DEVICES[name].cli]),
) as Record<InteractivePlatform, Cli>;

/** Whether commands are typed at a terminal. Otherwise each is an SSH exec request. */
export function isInteractive(platform: Platform): platform is InteractivePlatform {
  return platform !== 'linux';
}

/** Each platform's reader for one part of the inventory. Platforms that have none are left out. */
export function readersOf<Part extends keyof Readers>(part: Part): Partial<Record<Platform, Readers[Part]>> {
  const readers = PLATFORMS.map((name) => [name, DEFINITIONS[name].readers[part]]);
  return Object.fromEntries(readers.filter(([, reader]) => reader));
}
