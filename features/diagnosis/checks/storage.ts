import { type Finding, topic } from '../finding';
import type { Evidence } from './check';

/** Images and pseudo file systems are always full or read-only. */
const NEVER_WRITTEN = /^(?:squashfs|iso9660|erofs|udf|cramfs|proc|sysfs|cgroup2?|devpts|ramfs)$/;
const FULL_BELOW = 0.02;

export function* checkMounts({ network }: Evidence): Iterable<Finding> {
  for (const node of network.nodes) {
    for (const { path, type, readOnly, bytes, freeBytes, inodes, freeInodes } of node.mounts ?? []) {
      if (NEVER_WRITTEN.test(type)) continue;
      const where = { node, component: path, topics: [topic.services(node)] };
      const isFull = (all = 0, free = all): boolean => !readOnly && free < all * FULL_BELOW;
      if (isFull(bytes, freeBytes))
        yield {
          ...where,
          kind: 'resources',
          summary: `${path} is full: ${freeBytes} of ${bytes} bytes are free.`,
          weight: 72,
        };
      if (isFull(inodes, freeInodes))
        yield {
          ...where,
          kind: 'resources',
          summary: `${path} is out of inodes: ${freeInodes} of ${inodes} are free.`,
          weight: 72,
        };
      if (!readOnly) continue;
      const elsewhere = network.nodes.flatMap(({ mounts = [] }) =>
        mounts.filter((mount) => mount.path === path),
      );
      const isUsuallyWritten =
        elsewhere.some((mount) => !mount.readOnly) || /^\/(?:var|srv|home|data|tmp)\b/.test(path);
      if (
        isUsuallyWritten &&
        elsewhere.filter((mount) => mount.readOnly).length <= elsewhere.length / 2 + 0.5
      )
        yield {
          ...where,
          kind: 'permissions',
          summary: `${path} is mounted read-only.`,
          weight: 66,
          role: 'oddity',
        };
    }
  }
}

function covers(pattern: string, name: string): boolean {
  return pattern === name || (pattern.startsWith('*.') && name.slice(name.indexOf('.')) === pattern.slice(1));
}

export function* checkCertificates({ network, symptom }: Evidence): Iterable<Finding> {
  for (const node of network.nodes) {
    const { certificates = [], takenAt } = node;
    const [name] = symptom.names;
    const isServer = symptom.flows.some(
      ({ forward, port }) => port === 443 && forward.some((hop) => hop.arrived && hop.node === node),
    );
    const isUncovered =
      isServer &&
      name &&
      !certificates.some(({ names }) =>
        symptom.names.some((one) => names.some((pattern) => covers(pattern, one))),
      );
    for (const { path, notBefore, notAfter, names } of certificates) {
      // Old certificates are often left lying around, so one counts only if the symptom points to it.
      const where = {
        node,
        component: path,
        kind: 'certificate',
        topics: [topic.services(node)],
        role: 'oddity',
      } as const;
      const about = (problem: string, weight: number): Finding => ({
        ...where,
        topics: [...where.topics],
        summary: `The certificate ${path} ${problem}.`,
        weight,
      });
      if (new Date(notAfter) < takenAt) yield about(`expired at ${notAfter}`, 76);
      else if (new Date(notBefore) > takenAt) yield about(`is not valid before ${notBefore}`, 76);
      else if (isUncovered && names.length > 0)
        yield about(`is for ${names.slice(0, 3).join(', ')}, and not for ${name}`, 66);
    }
  }
}
