import { ciscoSecrets } from '../shared/cisco/secrets';
import { ciscoState } from '../shared/cisco/state';
import { CISCO_VOLATILE_LINES } from '../shared/cisco/volatile';
import type { DeviceDefinition } from '../types/definition';
import { cli } from './cli';
import { policy } from './policy';
import { readers } from './readers';

/** Cisco NX-OS. */
export const nxos: DeviceDefinition = {
  importedAs: /\b(nx ?os|nexus)\b/,
  enterprise: { number: 9, vendor: 'Cisco' },
  recognise: { version: /Cisco Nexus Operating System|NX-OS|^ +kickstart: +version/m },
  cli,
  policy,
  readers,
  state: ciscoState('direct'),
  secrets: ciscoSecrets,
  volatile: { lines: CISCO_VOLATILE_LINES },
};
