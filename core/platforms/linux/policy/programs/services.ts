import type { Program, Programs } from '../../../../devices/policy/shell/program';

const SYSTEMD: Program = {
  values: '-t -p -n -o -P --type --state --property --lines --output',
  flags: `-a -l -q -r --all --full --quiet --failed --user --system --no-pager --no-legend --plain --value
    --no-ask-password --reverse --static --pretty --transient`,
  writes: '-H --host --image',
};

/** Service managers, logs, schedulers, and the daemons' own status and configuration checks. */
export const servicePrograms: Programs = {
  systemctl: {
    ...SYSTEMD,
    verbs: '$, status|show|cat|help|is-*|list-*|get-default|show-environment',
  },
  journalctl: {
    values: '-u -p -t -g -o -S -U -D -F --unit --priority --identifier --grep --output --since --until',
    flags: '--cursor --user --system --file --full --follow --lines',
    writes: `--vacuum-size --vacuum-time --vacuum-files --rotate --flush --sync --relinquish-var --setup-keys
      --smart-relinquish-var --update-catalog --cursor-file --image`,
    opensNoFiles: true,
  },
  hostnamectl: { ...SYSTEMD, verbs: '$, status, hostname|chassis|location|deployment $' },
  timedatectl: { ...SYSTEMD, verbs: '$, status|show|timesync-status|show-timesync|list-timezones' },
  'localectl loginctl machinectl bootctl': {
    ...SYSTEMD,
    verbs: '$, status|list|list-*|show|show-*|*-status',
  },
  networkctl: { ...SYSTEMD, verbs: '$, list|status|lldp|label|cat' },
  resolvectl: [
    { ...SYSTEMD, verbs: '$, status|statistics|show-cache, dns|domain $, dns|domain * $' },
    { ...SYSTEMD, verbs: 'query', remote: true },
  ],
  'systemd-resolve': { needs: '--status --statistics', strict: true, maxOperands: 0 },
  coredumpctl: { ...SYSTEMD, verbs: '$, list|info', writes: '-o --output' },
  busctl: { ...SYSTEMD, verbs: '$, list|status|tree|introspect|get-property' },
  'systemd-analyze': {
    ...SYSTEMD,
    verbs: '$, time|blame|critical-chain|security|verify|calendar|cat-config|unit-paths|dump|plot',
  },
  'systemd-delta atq': {},
  'service rc-service': [
    { verbs: '* status $', strict: true, flags: '--no-pager -l', operands: /^[\w@.-]+$/ },
    { needs: '--status-all', strict: true, maxOperands: 0 },
  ],
  'rc-status': {},
  chkconfig: { needs: '--list', strict: true },
  supervisorctl: { verbs: 'status|pid|version|avail|tail|maintail', strict: true, flags: '-f' },
  monit: { verbs: 'status|summary|report', strict: true },
  pm2: { verbs: 'list|ls|status|jlist|show|describe|logs' },
  crontab: { needs: '-l', values: '-u', strict: true, maxOperands: 0 },
  logrotate: { needs: '-d --debug', flags: '-v', strict: true },
  needrestart: { needs: '-b', flags: '-k -l', strict: true },
  'needs-restarting': {},
  'cloud-init': { verbs: 'status' },

  'nginx openresty': { needs: '-t -T -v -V', flags: '-q', values: '-c', strict: true },
  'apachectl apache2ctl httpd apache2': [
    { needs: '-t -S -M -v -V -l', values: '-D', strict: true, maxOperands: 0 },
    { verbs: 'configtest|status|fullstatus $', strict: true },
  ],
  haproxy: { needs: '-c -v', flags: '-V -q', values: '-f', strict: true },
  caddy: { verbs: 'version|validate|list-modules' },
  varnishstat: {},
  'php-fpm': { needs: '-t -v', strict: true },
  sshd: { needs: '-t -T', values: '-f -C', strict: true },
  'named-checkconf': {},
  'named-checkzone': { writes: '-o' },
  'unbound-checkconf': {},
  'rndc unbound-control': { verbs: 'status|zonestatus|stats_noreset|list_forwards|list_stubs', strict: true },
  rsyslogd: { needs: '-N -v', values: '-N', strict: true },
  mailq: { strict: true },
  postqueue: { needs: '-p -j', strict: true },
  postconf: { flags: '-n -d -h -m -M -f', strict: true, operands: /^[\w/.-]+$/ },
  postfix: { verbs: 'status', strict: true },
  'doveconf smbstatus': { strict: true, flags: '-n -a -b -p -S -L' },
  testparm: { needs: '-s', flags: '-v', strict: true },
  certbot: { verbs: 'certificates $', strict: true },
  'fail2ban-client': { verbs: 'status|ping|version|banned|get', strict: true },
  promtool: { verbs: 'check config|rules' },
  chronyc: {
    flags: '-n -N -c -v -a',
    strict: true,
    verbs: 'tracking|sources|sourcestats|activity|serverstats|clients|rtcdata|ntpdata|selectdata|authdata',
    operands: /^[\w.:-]+$/,
  },
  ntpq: [
    { needs: '-p', flags: '-n -w -4 -6', strict: true, remote: true },
    { needs: '-c', flags: '-n -p', verbs: 'peers|pe|rv|as|associations|sysinfo|sysstats $', strict: true },
  ],
  ntpstat: {},
  pcs: {
    verbs: 'status, cluster|resource|quorum|stonith status, config|constraint|resource $',
    strict: true,
    flags: '--full',
  },
  crm: { verbs: 'status', strict: true },
  crm_mon: { needs: '-1', flags: '-r -f -A -n', strict: true },
  'corosync-quorumtool': { flags: '-s -l', strict: true },
  tmux: { verbs: 'ls|list-sessions $', strict: true },
  screen: { needs: '-ls -list', wholeWords: true, strict: true },
  'lpstat jps jstat': { writes: '-J -h' },
};
