import { ciscoSecrets } from '../shared/cisco/secrets';
import { ciscoState } from '../shared/cisco/state';
import { CISCO_VOLATILE_LINES } from '../shared/cisco/volatile';
import type { DeviceDefinition } from '../types/definition';
import { cli } from './cli';
import { policy } from './policy';
import { readers } from './readers';

/** Cisco IOS and IOS XE. */
export const ios: DeviceDefinition = {
  // IOS XR and NX-OS are other platforms, although their names may include "IOS".
  importedAs: /^(?!.*\b(nx ?os|nexus)\b).*(\b(cisco ?)?ios(xe)?\b(?! (ios )?xr)|\bcisco xe\b|\bcatalyst\b)/,
  enterprise: { number: 9, vendor: 'Cisco' },
  recognise: { version: /Cisco IOS(?![ -]XR)|Cisco Internetwork Operating System/ },
  cli,
  policy,
  readers,
  state: ciscoState(),
  secrets: ciscoSecrets,
  volatile: {
    lines: [
      ...CISCO_VOLATILE_LINES,
      /^ntp clock-period /,
      // These are printed with `exec prompt timestamp`.
      /^(?:Load for five secs|Time source is |No time source, )/,
    ],
    // A tunnel with automatic bandwidth rewrites its own bandwidth line.
    inContext:
      /^ tunnel mpls traffic-eng bandwidth .*\n(?=(?: .*\n){0,50}? tunnel mpls traffic-eng auto-bw)/gm,
  },
};
