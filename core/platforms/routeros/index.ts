import type { DeviceDefinition } from '../types/definition';
import { cli } from './cli';
import { classifyRouterOs } from './policy';
import { readers } from './readers';
import { secrets } from './secrets';

/** MikroTik RouterOS. */
export const routeros: DeviceDefinition = {
  importedAs: /\b(router ?os|mikrotik)\b(?! sw)/,
  enterprise: { number: 14988, vendor: 'MikroTik' },
  recognise: { prompt: /^\[[^\]]+@.+\] .*>$/ },
  cli,
  policy: classifyRouterOs,
  readers,
  secrets,
  volatile: {
    header: /^# \S+ \d\d:\d\d:\d\d by RouterOS/m,
    // RouterOS writes every `#` line itself, and most show status. A user's comment is a `comment=` value.
    lines: [/^# (?!(?:software id|system id|model|serial number) = )/],
  },
};
