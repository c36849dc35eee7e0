import { posix } from 'node:path';
import { dangerous, quote, type Verdict, write } from '../verdict';
import { matchesAny, matchesWildcard, words } from '../wildcard';
import { type Arg, isLiteral } from './call';

/** Every home directory is treated as this one. */
export const HOME = '/root';

const KEY_NAMES = words(`id_rsa* id_dsa* id_ecdsa* id_ed25519* *_rsa *_ecdsa *_ed25519 ssh_host_*key* *.key
  *.key.* *key.pem *-key*.pem priv*.pem *.p12 *.pfx *.p8 *.pk8 *.jks *.ppk *.keystore *.keytab
  *.private privatekey private.* private_key* dropbear_*_key`);
const PUBLIC_NAMES = words('*.pub *.crt *.cer authorized_keys* known_hosts* config');
const KEY_FOLDERS = words(`*/.ssh/* */.gnupg/* /etc/*/private/* /etc/wireguard/* /etc/letsencrypt/keys/*
  /etc/letsencrypt/accounts/*`);

/** Where secrets usually are: what a glob or a recursive read is tested against. */
const USUAL_SECRETS =
  words(`/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ipsec.secrets /proc/kcore
  /dev/mem /etc/ssh/ssh_host_rsa_key /etc/ssh/ssh_host_ecdsa_key /etc/ssh/ssh_host_ed25519_key
  /root/.ssh/id_rsa /root/.ssh/id_ecdsa /root/.ssh/id_ed25519 /root/.gnupg/private-keys-v1.d/a.key
  /home/*/.ssh/id_rsa /root/.aws/credentials /root/.kube/config /etc/ssl/private/server.key /etc/pki/tls/private/localhost.key
  /etc/wireguard/wg0.conf /etc/letsencrypt/live/*/privkey.pem /etc/letsencrypt/archive/*/privkey1.pem
  /etc/kubernetes/pki/ca.key /etc/kubernetes/admin.conf /etc/openvpn/server/server.key /etc/krb5.keytab`);
/** Folders that hold a certificate's key beside it, under a name that cannot be guessed. */
const CERTIFICATE_FOLDER = /\/(ssl|tls|certs?|pki|keys|secrets)$/;

const SYSTEM_PATHS =
  words(`/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /run /sbin /srv /sys
  /usr /var /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/local /usr/share /var/lib /var/log
  /boot/efi /boot/grub /boot/grub2 /lib/modules /lib/systemd /lib/x86_64-linux-gnu /usr/lib/modules
  /usr/lib/systemd /usr/lib/x86_64-linux-gnu /etc/ssh /etc/systemd /etc/pam.d /var/lib/dpkg /var/lib/rpm
  /var/lib/mysql /var/lib/postgresql /var/lib/pgsql /var/lib/mongodb /var/lib/etcd /var/lib/docker`);
const VITAL_FILES = words(`/etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/fstab /boot/vmlinuz*
  /boot/initr* /proc/sysrq-trigger /sys/power/state /dev/mem /dev/kmem /dev/port`);
const DISK =
  /^\/dev\/([shv]d[a-z*?]|xvd|nvme|mmcblk|md|dm-|mapper\/|disk\/|mtd|nbd|rbd|zvol|root|[\w-]*vg[\w-]*\/|\*)/;
const SINKS = words('/dev/null /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2');

function resolve(text: string, directories: string[]): string[] {
  const path = text.replace(/^~[+-]/, '.').replace(/^~[^/]*/, HOME);
  return directories.map((directory) =>
    posix
      .resolve(directory, path)
      .replace(/^(\/proc\/[^/]+(\/task\/[^/]+)?\/root(?=\/|$))+\/?/, '/')
      .replace(/^\/home\/[^/]+/, HOME),
  );
}

export function resolveAll(arg: Arg, directories: string[]): string[] {
  // `~/..` is /home for most users, so a path that climbs out of a home is tried from both depths.
  const fromDeeperHome = arg.text.includes('..')
    ? resolve(arg.text.replace(/^~[^/]*/, '/home/user'), [...directories, '/home/user'])
    : [];
  return [...new Set([...resolve(arg.text, directories), ...fromDeeperHome])];
}

const segments = (path: string): string[] => path.split('/').filter(Boolean);

/** Whether a glob can name the target or, when `orParent`, a directory above it. */
function reaches(glob: string, target: string, orParent = false): boolean {
  const [typed, wanted] = [segments(glob), segments(target)];
  if (typed.length > wanted.length || (!orParent && typed.length < wanted.length)) return false;
  return typed.every((segment, index) => {
    const name = wanted[index] ?? '';
    if (name.startsWith('.') && !segment.startsWith('.')) return false;
    return name === '*' || matchesWildcard(segment, name);
  });
}

/** Whether a file name, or a pattern for one, is that of a key. */
export function namesKey(name: string): boolean {
  if (matchesAny(PUBLIC_NAMES, name)) return false;
  const aimedAt = (sample: string): boolean => /[^*?.]/.test(name) && matchesWildcard(name, sample);
  return matchesAny(KEY_NAMES, name.toLowerCase()) || ['server.key', 'privkey.pem', 'id_rsa'].some(aimedAt);
}

/** Whether a pattern such as `*.log` is narrow enough to pass over keys. */
export function excludesKeys(pattern: string): boolean {
  return /^[\w*.-]*\.\w+(\.?\*)?$/.test(pattern) && !namesKey(pattern);
}

export function holdsSecret(path: string, recursive = false): boolean {
  if (USUAL_SECRETS.some((secret) => reaches(path, secret, recursive)) || DISK.test(path)) return true;
  const name = posix.basename(path);
  if (matchesAny(PUBLIC_NAMES, name)) return false;
  if (namesKey(name) || matchesAny(KEY_FOLDERS, recursive ? `${path}/` : path)) return true;
  if (reaches(path, `${HOME}/.ssh/*`)) return true;
  if (path.startsWith('/etc/ssl/certs')) return false;
  if (recursive && CERTIFICATE_FOLDER.test(path)) return true;
  return name.endsWith('*') && CERTIFICATE_FOLDER.test(posix.dirname(path));
}

/** Returns a verdict if the file's content must not be shown without approval. */
export function checkOpening(file: Arg, directories: string[], recursive = false): Verdict | undefined {
  if (file.kind === 'unknown') {
    return write('It opens a file whose name is only known when it runs, which could be a private key.');
  }
  if (!resolveAll(file, directories).some((path) => holdsSecret(path, recursive))) return undefined;
  const verb = isLiteral(file) && !recursive ? 'may hold' : 'may take in';
  return write(`${quote(file.text)} ${verb} private keys or passwords, which should not leave the host.`);
}

export function checkOpeningAll(files: Arg[], directories: string[], recursive = false): Verdict | undefined {
  return files.map((file) => checkOpening(file, directories, recursive)).find(Boolean);
}

export function isSystemPath(arg: Arg, directories: string[]): boolean {
  if (arg.kind === 'unknown' && !arg.text.startsWith('/')) return false;
  if (arg.kind === 'token' || arg.text === '') return false;
  // The starting directory is only a guess, so `rm -r *` there is left to an approver.
  const starts = /^[/~]/.test(arg.text) ? directories : directories.slice(1);
  const named = /^\/home\/[^*/]/.test(arg.text) ? [posix.resolve(arg.text)] : resolve(arg.text, starts);
  return named
    .map((path) => (arg.kind === 'glob' ? path.replace(/\/\*$/, '') : path))
    .some((path) => SYSTEM_PATHS.some((system) => reaches(path, system)));
}

export function isDisk(arg: Arg, directories: string[]): boolean {
  return resolveAll(arg, directories).some((path) => DISK.test(path));
}

export function isVitalFile(arg: Arg, directories: string[]): boolean {
  return resolveAll(arg, directories).some((path) => matchesAny(VITAL_FILES, path));
}

export const isSink = (arg: Arg): boolean => isLiteral(arg) && SINKS.includes(arg.text);

/** The verdict on writing to a path, unless what is written there is thrown away. */
export function checkWriting(target: Arg, directories: string[], appends = false): Verdict | undefined {
  if (isSink(target)) return undefined;
  const shown = quote(target.text);
  if (isDisk(target, directories)) return dangerous(`It overwrites the disk ${shown}.`);
  if (isVitalFile(target, directories) && !(appends && target.text.startsWith('/etc/'))) {
    return dangerous(`Writing to ${shown} can stop the host or leave it unusable.`);
  }
  return write(`It writes to ${shown}.`);
}
