import { quote, type Verdict, write } from '../verdict';
import { type Arg, isLiteral } from './call';
import { listed } from './options';

const DISPLAY_SETTINGS = `LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR SYSTEMD_COLORS S_TIME_FORMAT TIME_STYLE
  DEBIAN_FRONTEND ETCDCTL_API PGUSER PGDATABASE PGPORT PGCONNECT_TIMEOUT`;
const SCRATCH_NAMES =
  'PID PIDS LOG LOGFILE FILE DIR NAME UNIT SERVICE SVC POD NS IFACE DEV PORT COUNT NOW SINCE';

/** Programs take their settings from upper-case names, except for proxies and zsh's `path`. */
function isScratch(name: string): boolean {
  if (/proxy$|^(c?d?path|fpath|module_path|histchars|npm_.*)$/.test(name)) return false;
  return /^([a-z][a-z\d_]*|[A-Z])$/.test(name) || listed(SCRATCH_NAMES, name);
}

export function checkVariable(name: string, value: Arg): Verdict | undefined {
  if (isScratch(name)) return undefined;
  if (isLiteral(value)) {
    const isSetting = name.startsWith('LC_') || listed(DISPLAY_SETTINGS, name);
    if (isSetting && /^(\w[\w.@+:/-]*)?$/.test(value.text) && !value.text.includes('..')) return undefined;
    if (name.endsWith('PAGER') && ['', 'cat'].includes(value.text)) return undefined;
  }
  return write(`Setting ${quote(name)} can change what a program runs or where it connects.`);
}
