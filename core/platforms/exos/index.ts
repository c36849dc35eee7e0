import type { DeviceDefinition } from '../types/definition';
import { cli } from './cli';
import { policy } from './policy';
import { readers } from './readers';
import { secrets } from './secrets';

/** Extreme EXOS. */
export const exos: DeviceDefinition = {
  importedAs: /\b(exos|extreme ?xos|xos|switch engine)\b|^extreme( networks)?$/,
  enterprise: { number: 1916, vendor: 'Extreme Networks' },
  recognise: { prompt: /\.\d+ [>#]$/ },
  cli,
  policy,
  readers,
  secrets,
  volatile: { lines: [/^# .*Configuration generated/] },
};
