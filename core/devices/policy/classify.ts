import type { Platform } from '../../common/platforms';
import type { CommandRule } from './rule-schema';
import { applyRules } from './rules';
import { type Verdict, write } from './verdict';
import { words } from './wildcard';

export function classify(platform: Platform | null, command: string, rules: CommandRule[] = []): Verdict {
  const own = rules.filter((rule) => rule.platform === platform);
  return applyRules(write('The command is not known to be harmless.'), own, { loose: [words(command)] });
}
