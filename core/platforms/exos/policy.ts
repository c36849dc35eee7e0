import {
  CLEARS,
  DELETES,
  type Dialect,
  ERASES,
  FLOODS,
  REBOOTS,
  SAVES,
  SHOWS_KEYS,
} from '../../devices/policy/network/dialect';

export const policy: Dialect = {
  reads: `sh[ow], pi[ng] *, tr[aceroute] *, mtrace *, nslookup *, ls, pwd, cat *, history $,
    dis[able] clip[aging] $, dis[able] cli pag[ing] $`,
  heavy: 'sh[ow] tec[h-support]',
  writes: {
    [SAVES]: 'sa[ve], upload, tftp, scp2, cp, sh[ow] tec[h-support] ... l[ogto]',
    [CLEARS]: 'cl[ear]',
    [DELETES]: 'rm',
    [SHOWS_KEYS]: 'sh[ow] ssh2 p[rivate-key]',
    'changes the running configuration': 'con[figure], cr[eate], del[ete], unc[onfigure], en[able]',
  },
  dangerous: {
    [REBOOTS]: 'reb[oot], run diag[nostics]|failover|msm-failover, dis[able] slot, install image ... reboot',
    [ERASES]: 'unc[onfigure] stacking $, unc[onfigure] sw[itch]|slot, rm primary.cfg',
    [FLOODS]: 'en[able] debug all, debug all',
  },
  recoverable: 'reb[oot] c[ancel]',
  searches: 'i[nclude]|e[xclude]|b[egin]|grep',
  filters: 'c[ount] $',
};
