import { ciscoSecrets } from '../shared/cisco/secrets';
import { CISCO_VOLATILE_LINES } from '../shared/cisco/volatile';
import type { DeviceDefinition } from '../types/definition';
import { cli } from './cli';
import { policy } from './policy';
import { readers } from './readers';
import { state } from './state';

/** FRRouting, through vtysh. */
export const frr: DeviceDefinition = {
  importedAs: /\b(frr|frrouting)\b/,
  runsOnServer: true,
  recognise: { version: /^FRRouting /m },
  cli,
  policy,
  readers,
  state,
  secrets: ciscoSecrets,
  volatile: { lines: CISCO_VOLATILE_LINES },
};
