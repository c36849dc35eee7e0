import {
  CLEARS,
  CONFIGURES,
  DEBUGS,
  DELETES,
  type Dialect,
  ERASES,
  FLOODS,
  REBOOTS,
  SAVES,
} from '../../devices/policy/network/dialect';

/** What Cisco's command line and those modelled on it have in common. */
export const CISCO_WRITES = {
  [CONFIGURES]: 'conf[igure] $, conf[igure] t[erminal]|s[ession]',
  [SAVES]: 'wr[ite] $, wr[ite] m[emory]|f[ile]|n[etwork], cop[y]',
  [CLEARS]: 'cle[ar]',
  [DEBUGS]: 'deb[ug], u[ndebug], no deb[ug]',
  [DELETES]: 'del[ete], rmdir',
  'shuts down an interface or a protocol': 'shut[down]',
  'removes or reverses a part of the configuration': 'no',
};

/** `sh` needs a word after it: alone, in an interface's mode, it means `shutdown`. */
export const CISCO_READS = `sh[ow] *, pi[ng] *, tr[aceroute] *, dir, pwd, wr[ite] t[erminal],
  ter[minal] l[ength]|w[idth] * $, who $`;

export const ios: Dialect = {
  platform: 'ios',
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
