import type { Programs } from '../../../../devices/policy/shell/program';
import { write } from '../../../../devices/policy/verdict';

export const systemPrograms: Programs = {
  // Identity and hardware
  'uname arch nproc uptime whoami id groups who w users logname tty hostid locale getconf printenv': {
    inert: true,
  },
  'lsb_release lscpu lsmem lspci lsusb lsscsi lsmod lsns lslocks lsipc lslogins lsirq ipcs modinfo': {
    inert: true,
  },
  'systemd-detect-virt virt-what runlevel getenforce sestatus getsebool aa-status apparmor_status': {
    inert: true,
  },
  'last lastb pinky numastat acpi lsinitramfs getpcaps': { inert: true },
  env: { flags: '-0', strict: true, maxOperands: 0 },
  command: { needs: '-v -V', opensNoFiles: true },
  sudo: { needs: '-l --list -V', flags: '-n', values: '-U -u', strict: true, opensNoFiles: true },
  'alias history umask jobs': { maxOperands: 0, strict: true, flags: '-l -S' },
  ulimit: { maxOperands: 0 },
  getent: [
    { operands: /^(?!g?shadow$)/, remote: true },
    { verbs: 'passwd|group', strict: true },
  ],
  hostname: {
    flags: '-f -s -d -i -I -a -A --fqdn --short --domain --ip-address --all-ip-addresses',
    strict: true,
    maxOperands: 0,
  },
  dnsdomainname: { maxOperands: 0 },
  date: [
    { values: '-d -r --date --reference', writes: '-s --set -f --file', operands: /^\+/ },
    // The value of -I is attached or absent, so it must not be allowed to swallow a new time.
    {
      flags: '-u',
      values: '-I -d',
      strict: true,
      maxOperands: 0,
      check: ({ args }) =>
        args.some(({ text }) => /^-u?I$/.test(text)) ? write('`date` may set the clock.') : undefined,
    },
  ],
  hwclock: { flags: '-r -u -v --show --get --utc --verbose', strict: true },
  lshw: { wholeWords: true, writes: '-dump', opensNoFiles: true },
  dmidecode: { values: '-t -s', writes: '--dump-bin', flags: '--dump' },
  sensors: { writes: '-s --set' },
  numactl: { needs: '-H -s --hardware --show', strict: true, maxOperands: 0 },
  cpupower: { verbs: 'frequency-info|idle-info|info' },
  'nvidia-smi': {
    wholeWords: true,
    flags: '-L -q -x',
    values: '-i -d -l -query-gpu -query-compute-apps -format',
    strict: true,
    maxOperands: 0,
  },
  ipmitool: {
    strict: true,
    flags: '-v -c',
    verbs: `sensor|sdr|fru|sel $, sensor list|get|reading, sdr list|elist|type|get|info, sel list|elist|info|get,
      fru print|list, chassis status, chassis power status, power status, mc|bmc info, lan print, user list,
      dcmi power reading`,
  },
  efibootmgr: { flags: '-v --verbose', strict: true },
  mokutil: { needs: '--sb-state --list-enrolled', strict: true },
  hwinfo: { writes: '--log --save-config --dump-db' },
  'edac-util ibstat ibstatus ibv_devinfo': {},
  'ras-mc-ctl': { needs: '--summary --errors --status --error-count', strict: true },
  fwupdmgr: { verbs: 'get-devices|get-history $', strict: true },
  grubby: { needs: '--default-kernel --default-index --info', strict: true },
  udevadm: { verbs: 'info', writes: '-c --cleanup-db' },

  // Processes and load
  'ps pgrep pidof pstree pmap pwdx free vmstat iostat mpstat slabtop lsof systemd-cgls systemd-cgtop': {
    inert: true,
  },
  'top htop': { opensNoFiles: true },
  atop: { writes: '-w' },
  smem: { writes: '--bar --pie' },
  iotop: { needs: '-b --batch' },
  pidstat: { writes: '-e' },
  sar: { writes: '-o', opensNoFiles: true },
  dstat: { writes: '--output' },
  fuser: { writes: '-k --kill', opensNoFiles: true },
  kill: [
    { needs: '-l -L --list', strict: true, maxOperands: 0 },
    { needs: '-0', strict: true },
  ],
  taskset: { needs: '-p', flags: '-c', strict: true, maxOperands: 1 },
  prlimit: { values: '-p --pid', strict: true, maxOperands: 0 },

  // Kernel
  dmesg: {
    values: '-l -f --level --facility --since --until',
    flags: '--color --ctime --decode',
    writes: '-C -c -D -E -n --clear --read-clear --console-off --console-on --console-level',
  },
  sysctl: {
    flags: '-a -A -n -N -e -b --all --values --names',
    values: '-r --pattern',
    strict: true,
    operands: /^[\w./-]+$/,
    opensNoFiles: true,
  },
  modprobe: { needs: '-n -c --dry-run --show-depends --showconfig', flags: '-v', strict: true },
  ldconfig: { needs: '-p --print-cache', strict: true },
  bpftool: { verbs: 'prog|map|link|net $, prog|map|link|net show|list', flags: '-j -p', strict: true },
  dkms: { verbs: 'status' },
  'tuned-adm': { verbs: 'active|list|recommend|verify' },

  // Accounts and security
  lastlog: { values: '-u -t -b', writes: '-C -S --clear --set' },
  faillock: { values: '--user', strict: true },
  chage: { needs: '-l --list', strict: true },
  passwd: { needs: '-S --status', flags: '-a', strict: true },
  visudo: { needs: '-c --check', flags: '-s -q', values: '-f', strict: true },
  'ausearch aureport': { writes: '--checkpoint' },
  auditctl: { needs: '-l -s', strict: true },
  semanage: {
    needs: '-l --list',
    needsAnywhere: true,
    flags: '-C -n',
    strict: true,
    maxOperands: 1,
    verbs: 'port|fcontext|boolean|login|user|module',
  },
  semodule: { needs: '-l', strict: true },
  klist: {},
  realm: { verbs: 'list' },
};
