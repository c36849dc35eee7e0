import { type Dialect, ERASES, FLOODS, REBOOTS } from '../../devices/policy/network/dialect';
import { CISCO_READS, CISCO_WRITES } from '../ios/policy';

export const frr: Dialect = {
  platform: 'frr',
  prefixes: 'do',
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
