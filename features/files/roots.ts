import { posix } from 'node:path';
import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';

export interface Root {
  path: string;
  readOnly: boolean;
  /** If true, no link below this root is followed. Otherwise a link is followed if its target is inside a root. */
  noFollow: boolean;
}

export const absolutePath = z
  .string()
  .max(4096)
  .regex(/^\/[^\p{Cc}\p{Cf}]*$/u, 'It must begin with / and hold no control character');

export const rootSpec = absolutePath.regex(
  /^[^;]+(;\s*(ro|nofollow)\s*)*$/i,
  'Write it as /path, then ;ro or ;nofollow or both',
);

export function normalise(path: string): string {
  return posix.resolve('/', path);
}

function parseRoot(spec: string): Root {
  const [path = '', ...flags] = spec.split(';').map((part) => part.trim());
  const has = (wanted: string): boolean => flags.some((flag) => flag.toLowerCase() === wanted);
  return { path: normalise(path), readOnly: has('ro'), noFollow: has('nofollow') };
}

/** An object's own roots and those of the containers above it. */
export async function rootsOf(db: Db, objectId: number): Promise<Root[]> {
  const specs = await db.column<string>`
    select distinct unnest(roots) from objects join file_roots on object_id = any(path) where objects.id = ${objectId} order by 1`;
  return specs.map(parseRoot);
}

/** The innermost root that contains the path applies. If several have the same path, the strictest applies. */
export function rootFor(roots: Root[], path: string, changing: boolean): Root {
  const holding = roots.filter((root) => `${path}/`.startsWith(posix.join(root.path, '/')));
  const longest = Math.max(...holding.map((root) => root.path.length));
  const equals = holding.filter((root) => root.path.length === longest);
  const [root] = equals;
  if (!root) {
    const known = roots.map((other) => other.path).join(', ') || 'none; an admin sets them';
    throw new Refusal('forbidden', `${path} is outside the node's root folders, which are: ${known}`);
  }
  if (changing && equals.some(({ readOnly }) => readOnly))
    throw new Refusal('forbidden', `${root.path} is read-only`);
  // Moving a folder would move the roots inside it to paths where their rules do not apply.
  if (changing && roots.some((inner) => `${inner.path}/`.startsWith(posix.join(path, '/')))) {
    throw new Refusal('forbidden', `${path} is or holds a root folder, which cannot be changed`);
  }
  return { ...root, noFollow: equals.some(({ noFollow }) => noFollow) };
}
