import { type Dialect, ERASES, FLOODS, REBOOTS } from '../../devices/policy/network/dialect';
import { CISCO_READS, CISCO_WRITES } from '../shared/cisco/policy';

export const policy: Dialect = {
  prefixes: 'do',
  shells: 'bash timeout *, bash',
  reads: `${CISCO_READS}, mor[e] *, verify /md5|/sha512 * $`,
  heavy: 'sh[ow] tec[h-support], sh[ow] agent logs $',
  writes: CISCO_WRITES,
  dangerous: {
    [REBOOTS]: 'rel[oad], redundancy manual switchover, install ... reload',
    [ERASES]: `wr[ite] e[rase], er[ase], form[at], reset system storage, del[ete] star[tup-config]|flash:startup-config,
      del[ete] ... /r[ecursive] ... flash:|flash:/, conf[igure] replace clean-config`,
    [FLOODS]: 'deb[ug] al[l]',
  },
  recoverable: 'rel[oad] c[ancel]',
  searches: 'i[nclude]|e[xclude]|b[egin]|sec[tion]',
  filters: 'json|nz|no-m[ore]',
  shellFilters: 'grep|egrep|head|tail|wc|cut|tr|sort|uniq|awk|sed|less|more',
};
