import { CISCO_VOLATILE_LINES } from '../shared/cisco/volatile';
import type { DeviceDefinition } from '../types/definition';
import { cli } from './cli';
import { policy } from './policy';
import { readers } from './readers';
import { secrets } from './secrets';
import { state } from './state';

/** Huawei VRP. */
export const vrp: DeviceDefinition = {
  importedAs: /\b(vrp(v8)?|huawei|cloudengine|network ce)\b(?! (olt|smartax))/,
  enterprise: { number: 2011, vendor: 'Huawei' },
  recognise: { prompt: /^(?:HRP_[A-Z])?(?:<[^<>]+>|\[[^\]]+\])$/ },
  cli,
  policy,
  readers,
  state,
  secrets,
  volatile: {
    lines: [
      ...CISCO_VOLATILE_LINES,
      // This is printed with `timestamp enable`.
      /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)? ?(?:[+-]\d\d:\d\d)?(?: DST)?$/,
    ],
  },
};
