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
  SHOWS_KEYS,
} from '../../devices/policy/network/dialect';

export const policy: Dialect = {
  prefixes: 'run',
  reads: `di[splay] *, pi[ng] *, tra[cert] *, dir, pwd, mor[e] *, comp[are] conf[iguration] $,
    scr[een-length] * t[emporary] $, scr[een-length] disable $`,
  heavy: 'di[splay] dia[gnostic-information]',
  writes: {
    [CONFIGURES]: 'sy[stem-view]',
    [SAVES]: 'sa[ve], copy, tftp, ftp, di[splay] dia[gnostic-information] *',
    [CLEARS]: 'reset',
    [DEBUGS]: 'deb[ugging]',
    [DELETES]: 'del[ete], rmdir',
    [SHOWS_KEYS]: 'di[splay] ... private-key',
    'removes or reverses a part of the configuration': 'undo',
  },
  dangerous: {
    [REBOOTS]: 'reb[oot], sch[edule] reb[oot], res[et] slot|chassis|cpu, power off, slave switchover|restart',
    [ERASES]: `res[et] sa[ved-configuration]|fa[ctory-configuration], form[at], factory-configuration reset,
      restore factory-default, del[ete] ... /u[nreserved], rsa|dsa|ecc local-key-pair destroy`,
    [FLOODS]: 'deb[ugging] al[l]',
  },
  recoverable: 'reb[oot] cancel',
  searches: 'i[nclude]|e[xclude]|b[egin]|sec[tion]',
  filters: 'c[ount]|no-more $, ignore-case',
};
