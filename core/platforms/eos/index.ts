import { ciscoSecrets } from '../shared/cisco/secrets';
import { ciscoState } from '../shared/cisco/state';
import { CISCO_VOLATILE_LINES } from '../shared/cisco/volatile';
import type { DeviceDefinition } from '../types/definition';
import { cli } from './cli';
import { policy } from './policy';
import { readers } from './readers';

/** Arista EOS. */
export const eos: DeviceDefinition = {
  importedAs: /\b(v?eos|ceos|arista)\b/,
  enterprise: { number: 30065, vendor: 'Arista' },
  recognise: { version: /^\s*Arista\b|^Software image version:/m },
  cli,
  policy,
  readers,
  state: ciscoState(),
  secrets: ciscoSecrets,
  volatile: { lines: CISCO_VOLATILE_LINES },
};
