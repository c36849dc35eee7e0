import { type Dialect, ERASES, FLOODS, REBOOTS } from '../../devices/policy/network/dialect';
import { CISCO_READS, CISCO_WRITES } from '../shared/cisco/policy';

export const policy: Dialect = {
  prefixes: 'do|do-exec',
  reads: `${CISCO_READS}, mor[e] *, mtrace *, verify /md5|/sha512 * $, ter[minal] no mon[itor] $, where $`,
  heavy: 'sh[ow] tec[h-support], sh[ow] mem[ory] $, sh[ow] ip|ipv6 bgp $, sh[ow] bgp all $, verify',
  writes: CISCO_WRITES,
  dangerous: {
    [REBOOTS]: `rel[oad], hw-module ... reload|reset|shutdown, redundancy reload|force-switchover, test crash,
      install ... activate, issu runversion|loadversion, request platform software ... install|reload,
      archive download-sw ... /reload|/force-reload, microcode reload`,
    [ERASES]: `wr[ite] e[rase], er[ase], form[at], factory-reset, crypto key z[eroize], copy /erase|null:,
      del[ete] ... /r[ecursive] ... flash:|bootflash:|nvram:|flash:/|bootflash:/|disk0:, del[ete] ... nvram:*`,
    [FLOODS]: 'deb[ug] al[l], deb[ug] ip pa[cket] $, deb[ug] ip pa[cket] d[etail] $',
  },
  recoverable: 'rel[oad] c[ancel]',
  searches: 'i[nclude]|e[xclude]|b[egin]|s[ection]|c[ount]',
  filters: 'f[ormat] $',
  searchTakesLine: true,
};
