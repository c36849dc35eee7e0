import { type Dialect, ERASES, FLOODS, REBOOTS } from '../../devices/policy/network/dialect';
import { CISCO_READS, CISCO_WRITES } from '../shared/cisco/policy';

/** These are real Unix programs, so only the forms that cannot name an output file are allowed. */
const UNIX_FILTERS = `head|tail|wc|cut|tr|nl, sort|uniq $, sort|uniq -n|-r|-u|-c|-d|-rn|-nr $, sort -k|-nk * $, sort -n|-r -k * $,
  less|more|no-m[ore] $`;

export const policy: Dialect = {
  prefixes: 'do',
  shells: 'run bash, guestshell run, run guestshell',
  reads: `${CISCO_READS}, ping6|traceroute6 *, where $`,
  heavy: 'sh[ow] tec[h-support], sh[ow] logg[ing] onboard $',
  writes: CISCO_WRITES,
  dangerous: {
    [REBOOTS]: 'rel[oad], poweroff, out-of-service, system switchover, install all',
    [ERASES]: `wr[ite] e[rase], er[ase], form[at], factory-reset, init system, no vdc, crypto key z[eroize],
      del[ete] bootflash:|bootflash:/|bootflash:///`,
    [FLOODS]: 'deb[ug] al[l]',
  },
  recoverable: 'rel[oad] c[ancel]',
  searches: 'i[nclude]|ex[clude]|b[egin]|sec[tion]|gr[ep]|eg[rep]|en[d]',
  filters: `${UNIX_FILTERS}, c[ount]|la[st]|json|json-pretty|xml|xmlout|human`,
};
