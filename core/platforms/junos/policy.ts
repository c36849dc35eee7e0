import {
  CLEARS,
  CONFIGURES,
  DELETES,
  type Dialect,
  ERASES,
  REBOOTS,
  SAVES,
} from '../../devices/policy/network/dialect';

export const policy: Dialect = {
  prefixes: 'run',
  shells: 'start sh[ell] command, start sh[ell]',
  reads: `sh[ow], pi[ng] *, tr[aceroute] *, mtrace *, help, file l[ist]|sh[ow]|comp[are]|ch[ecksum],
    set cli screen-length|screen-width * $, set cli timestamp $, req[uest] sup[port] i[nformation],
    mon[itor] int[erface]|tra[ffic]|list, test policy, req[uest] sy[stem] st[orage] cl[eanup] dry-run $`,
  heavy: 'req[uest] sup[port], sh[ow] route $, sh[ow] route ext[ensive]|det[ail] $, mon[itor] tra[ffic]',
  writes: {
    [CONFIGURES]: 'conf[igure], ed[it]',
    [CLEARS]: 'cl[ear]',
    [DELETES]: 'file del[ete]|delete-directory',
    [SAVES]: 'save, file copy, mon[itor] tra[ffic] ... w[rite-file]',
    'changes the candidate configuration':
      'del[ete], deact[ivate], act[ivate], rollback, load, rename, insert',
    'makes the candidate configuration active': 'com[mit]',
    'restarts a process': 'rest[art]',
  },
  dangerous: {
    [REBOOTS]: `req[uest] sy[stem]|vm[host]|node reb[oot]|ha[lt]|po[wer-off]|power-cycle,
      req[uest] sy[stem]|vm[host] so[ftware] ... reb[oot]|in-service-upgrade|nonstop-upgrade,
      req[uest] ch[assis] ... off[line]|rest[art]|power-off, req[uest] ch[assis] routing-engine master switch|release`,
    [ERASES]: `req[uest] sy[stem]|vm[host] z[eroize], req[uest] sy[stem] partition, load fac[tory-default], del[ete] $,
      file del[ete]|delete-directory /config|/config/|/config/juniper.conf*`,
  },
  searches: 'm[atch]|e[xcept]|f[ind]|grep',
  filters: 'd[isplay]|cou[nt]|l[ast]|n[o-more]|tr[im]|res[olve], comp[are] $, comp[are] rollback',
};
