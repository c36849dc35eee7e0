import { Refusal } from '../../core/common/errors';

export type SourceQuery = Record<string, string | number | boolean | string[] | undefined>;

const ABSOLUTE = /^[a-z][a-z\d+.-]*:\/\//i;

/**
 * Returns the URL for a path or a link below `base`. Servers and proxies decode paths differently, so anything that one
 * of them might read as ".." is refused, not normalized.
 */
export function urlBelowBase(base: string, reference: string, query: SourceQuery = {}): URL {
  const root = new URL(`${base}/`);
  const refuse = (why: string): never => {
    throw new Refusal('invalid', `path: ${why}. Requests are confined to ${root.href}`);
  };
  const isAbsolute = ABSOLUTE.test(reference);
  const [path = ''] = reference.split('?', 1);
  if (/[\p{Cc}#]/u.test(reference)) refuse('it holds a control character or a fragment');
  if (reference.startsWith('//')) refuse('it names another host');
  if (!path.split('/').every(isPlainSegment))
    refuse('it holds a dot segment, a backslash or an encoded slash');

  const url = URL.parse(isAbsolute ? reference : root.href + reference.replace(/^\//, ''));
  const isInside = url?.origin === root.origin && `${url.pathname}/`.startsWith(root.pathname);
  if (!url || !isInside || url.username || url.password) return refuse('it leads elsewhere');

  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
  }
  // Laravel, Rails and Express may take this for the request's method, which would turn a read into a write.
  if ([...url.searchParams.keys()].some((name) => /^[_. ]method\b/i.test(name)))
    refuse('it overrides the method');
  return url;
}

function isPlainSegment(segment: string): boolean {
  try {
    const decoded = decodeURIComponent(segment).normalize('NFKC');
    return !/[/\\\p{Cc}]|%[\da-fu]|^ *\.[. ]*(;|\?|#|$)/iu.test(decoded);
  } catch {
    return false;
  }
}
