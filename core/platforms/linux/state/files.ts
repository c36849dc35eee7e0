import { X509Certificate } from 'node:crypto';
import { rowsOf } from '../../shared/text';
import type { Certificate, EtcFile } from '../../types/host-state';
import type { NodeAccess } from '../../types/state';

const MAX_FILES = 10_000;
const MAX_CERTIFICATES = 50;
/** Folders that packages fill with hundreds of links, and files that change by themselves. */
const SKIPPED = [
  '-path /etc/alternatives',
  "-path '/etc/rc?.d'",
  '-path /etc/fonts',
  '-path /etc/pki/ca-trust',
  '-path /etc/selinux/targeted',
  '-path /etc/lvm/archive',
  "-path '/etc/ssl/certs/*' -type l",
  '-name .git',
  '-name ld.so.cache',
  '-name adjtime',
];
const FIND = `find /etc -maxdepth 8 \\( ${SKIPPED.join(' -o ')} \\) -prune -o`;
/** `find` fails if it may not enter a folder, and still lists the rest. */
const LIST = `${FIND} -printf '%y %m %u:%g %Ts %s %p\\t%l\\n' || true`;
const ENTRY =
  /^(?<type>[fdl]) (?<mode>\d+) (?<owner>\S+) (?<time>\d+) (?<size>\d+) (?<path>[^\t]+)\t?(?<link>.*)/;

/**
 * A checksum of 32 bits shows that a file has changed, and is too short to confirm a guess at a secret in it.
 * Only the files that were touched since the last reading are read again.
 */
export async function readFiles(node: NodeAccess): Promise<EtcFile[] | undefined> {
  const previous = node.previous('files');
  const touched = previous ? ` -cmin -${2 ** Math.ceil(Math.log2(previous.minutes + 2))}` : '';
  const [listing, sums = ''] = await Promise.all([
    node.runAsRoot(LIST),
    node.runAsRoot(`${FIND} -type f -size -1024k${touched} -exec cksum {} + || true`),
  ]);
  const entries = rowsOf(listing ?? '', ENTRY);
  if (entries.length === 0) return undefined;
  if (entries.length > MAX_FILES) throw new Error(`/etc has more than ${MAX_FILES} files`);

  const known = new Map(previous?.value?.map((file) => [file.path, file]));
  const fresh = new Map(rowsOf(sums, /^(?<sum>\d+) \d+ (?<path>.+)/).map(({ path, sum }) => [path, sum]));
  return entries.map(({ type, mode = '', owner = '', time, size, path = '', link }) => {
    if (type !== 'f') return { path, mode, owner, hash: type === 'l' ? `-> ${link}` : undefined };
    const modifiedAt = new Date(Number(time) * 1000).toISOString();
    const kept = known.get(path)?.modifiedAt === modifiedAt ? known.get(path)?.hash : undefined;
    const hash = fresh.has(path)
      ? `${size} bytes, checksum ${fresh.get(path)}`
      : (kept ?? `${size} bytes, written ${modifiedAt}`);
    return { path, mode, owner, hash, modifiedAt };
  });
}

const CERTIFICATE = /\.(?:crt|cer|pem)$/;
/** Keys, lists of trusted authorities, and the certificates that certbot has already replaced. */
const NOT_A_SERVERS =
  /key[^/]*$|dhparam|\/ca-(?:certificates|bundle)|\/letsencrypt\/(?:archive|csr)\/|\/(?:full)?chain\.pem$/;

export async function readCertificates(node: NodeAccess): Promise<Certificate[] | undefined> {
  const listing = await node.runAsRoot(LIST);
  if (!listing) return undefined;
  const paths = rowsOf(listing, ENTRY)
    .map(({ path = '' }) => path)
    .filter((path) => /^[\w./@+-]+$/.test(path) && CERTIFICATE.test(path) && !NOT_A_SERVERS.test(path))
    .toSorted()
    .slice(0, MAX_CERTIFICATES);
  // `sed` prints only the certificate, even if its key is in the same file.
  const readings = paths.map(async (path) => {
    const pem = await node.runAsRoot(`sed -n '/BEGIN CERTIFICATE-/,/END CERTIFICATE-/p' ${path}`);
    return pem ? toCertificate(path, pem) : [];
  });
  return (await Promise.all(readings)).flat();
}

function toCertificate(path: string, pem: string): Certificate[] {
  try {
    const { subject = '', subjectAltName = '', validFrom, validTo } = new X509Certificate(pem);
    return [
      {
        path,
        subject: subject.replaceAll('\n', ', '),
        names: [...subjectAltName.matchAll(/(?:DNS|IP Address):([^,]+)/g)].map(([, name = '']) => name),
        notBefore: new Date(validFrom).toISOString(),
        notAfter: new Date(validTo).toISOString(),
      },
    ];
  } catch {
    // A damaged certificate shows as one that is gone, and as a changed file.
    return [];
  }
}
