import { CLEARS, CONFIGURES, DEBUGS, DELETES, SAVES } from '../../../devices/policy/network/dialect';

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
