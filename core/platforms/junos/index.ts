import type { DeviceDefinition } from '../types/definition';
import { cli } from './cli';
import { policy } from './policy';
import { readers } from './readers';
import { secrets } from './secrets';
import { state } from './state';

/** Juniper Junos. */
export const junos: DeviceDefinition = {
  importedAs: /\b(jun ?os|juniper)\b(?! screenos)/,
  enterprise: { number: 2636, vendor: 'Juniper' },
  recognise: { version: /^(?:Junos:|JUNOS )/m, shellBanner: /^--- JUNOS / },
  cli,
  policy,
  readers,
  state,
  secrets,
  volatile: {
    lines: [
      /^## Last (?:commit|changed):/,
      // This is printed with `set cli timestamp`.
      /^[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d$/,
    ],
  },
};
