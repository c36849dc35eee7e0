import type { DeviceDefinition, PlatformDefinition } from './types/definition';
import type { Readers } from './types/readers';

/** The list of device platforms. Each has a folder here, whose `index.ts` exports its definition by this name. */
export const INTERACTIVE_PLATFORMS = [
  'ios',
  'nxos',
  'eos',
  'junos',
  'vrp',
  'routeros',
  'exos',
  'frr',
] as const;
export const PLATFORMS = ['linux', ...INTERACTIVE_PLATFORMS] as const;

export type Platform = (typeof PLATFORMS)[number];
export type InteractivePlatform = (typeof INTERACTIVE_PLATFORMS)[number];

/** Whether commands are typed at a terminal. Otherwise each is an SSH exec request. */
export function isInteractive(platform: Platform): platform is InteractivePlatform {
  return platform !== 'linux';
}

const loaded: Partial<Record<Platform, PlatformDefinition>> = {};

/** A platform is loaded on first use, because loading all of them would slow the start of `nocturne classify`. */
export function definitionOf(platform: InteractivePlatform): DeviceDefinition;
export function definitionOf(platform: Platform): PlatformDefinition;
export function definitionOf(platform: Platform): PlatformDefinition {
  if (!PLATFORMS.includes(platform)) throw new Error(`There is no platform named ${platform}`);
  loaded[platform] ??= require(`./${platform}`)[platform] as PlatformDefinition;
  return loaded[platform];
}

export function allDefinitions(): PlatformDefinition[] {
  return PLATFORMS.map((platform) => definitionOf(platform));
}

/** Each platform's reader for one part of the inventory. Platforms that have none are left out. */
export function readersOf<Part extends keyof Readers>(part: Part): Partial<Record<Platform, Readers[Part]>> {
  const readers = PLATFORMS.map((platform) => [platform, definitionOf(platform).readers[part]]);
  return Object.fromEntries(readers.filter(([, reader]) => reader));
}
