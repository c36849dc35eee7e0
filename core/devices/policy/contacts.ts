/** A host that a command would reach or look up. The policy only reports it, and the gate decides. */
export interface Contact {
  /** A name or an address in lower case, or `*` if it is only known when the command runs. */
  host: string;
  /**
   * A `request` can carry text to the host. A `probe`, such as a ping or dig, sends out only the name.
   * A `lookup` is made by Nocturne itself, and sends out the name or the address.
   */
  kind: 'request' | 'probe' | 'lookup';
  /** The name server that is asked about it, if the command names one. */
  resolver?: string;
}

export const ANY_HOST = '*';
const URL_IN_TEXT = /\b(?!file:|unix:)[a-z][a-z\d+]{1,15}:\/\/(?!\/)[^\s"']+/gi;

/** The host in a URL, in `user@host:port` or in a bare name, as a resolver would read it. */
export function hostIn(text: string): string {
  const authority = text.replace(/^[a-z][a-z\d+]*:\/\//i, '').split(/[/?#]/, 1)[0] ?? '';
  // Programs disagree on what a backslash or a second @ means.
  if (/\\|@.*@/.test(authority)) return ANY_HOST;
  const place = authority.slice(authority.indexOf('@') + 1);
  const ipv6 = /^\[([\da-f:.]+)(%[\w.-]+)?\]|^([\da-f]*:[\da-f]*:[\da-f:.]*)(%[\w.-]+)?$/i.exec(place);
  const host = ipv6 ? `[${ipv6[1] ?? ipv6[3]}]` : place.replace(/:\w*$/, '');
  if (!ipv6 && !/^[\p{L}\p{N}_.-]+$/u.test(host)) return ANY_HOST;
  // The URL parser also reads the octal, hexadecimal and shortened forms of an address.
  const url = `http://${host}`;
  if (URL.canParse(url)) return new URL(url).hostname.replace(/^\[|\]$|\.$/g, '');
  return /\.\d+$/.test(host) ? host.toLowerCase() : ANY_HOST;
}

export const requestContact = (text: string): Contact => ({ host: hostIn(text), kind: 'request' });
export const probeContact = (text: string): Contact => ({ host: hostIn(text), kind: 'probe' });

export function requestsToUrls(text: string): Contact[] {
  return (text.match(URL_IN_TEXT) ?? []).map(requestContact);
}

/** Whether a word could be a name in somebody's domain. */
export const looksLikeDomain = (word: string): boolean => /[^.]\.[\p{L}*\\]/u.test(word);

/** Whether a word could be such a name, or an address. Counts, keywords and local names are neither. */
export const looksLikeHost = (word: string): boolean =>
  looksLikeDomain(word) || /^\d+(\.\w+){2}|:.*:|^(\d{8}|0x)|^\d+\.\d{5}|[^ -~]/i.test(word);
