import { type Dialect, ERASES, FLOODS, REBOOTS } from '../../devices/policy/network/dialect';
import { CISCO_READS, CISCO_WRITES } from '../shared/cisco/policy';

export const policy: Dialect = {
  prefixes: 'do',
  shellCommand: /^\s*(sudo +)?vtysh [^\n]*$/,
  reads: `${CISCO_READS}, list $, find *, mtrace *, no ter[minal] paginate $`,
  heavy:
    'sh[ow] tec[h-support], sh[ow] ip bgp $, sh[ow] bgp $, sh[ow] bgp ipv4|ipv6 $, sh[ow] bgp ipv4|ipv6 uni[cast] $',
  writes: CISCO_WRITES,
  dangerous: {
    [REBOOTS]: 'rel[oad], reboot, halt, poweroff',
    [ERASES]: 'wr[ite] e[rase], er[ase]',
    [FLOODS]: 'deb[ug] al[l]',
  },
  searches: 'i[nclude]|e[xclude]|b[egin]|sec[tion]',
  filters: '',
  searchTakesLine: true,
};
