import { BlockList, isIP } from 'node:net';
import { Refusal } from './errors';

export const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'no_proxy', 'NO_PROXY'];

export const PROXY_FORM = 'must be an address such as http://proxy.example:3128';

/** In NO_PROXY syntax. These addresses are never proxied, because they would mean the proxy's own machine. */
const THIS_MACHINE = ['localhost', '127.0.0.0/8', '0.0.0.0', '::1', '::'];

/** The proxy that the environment gives for a URL. Plain HTTP gets none, as the proxy would see its keys and data. */
export function proxyFor(target: URL, env: Record<string, string | undefined>): URL | undefined {
  const written = (env.https_proxy || env.HTTPS_PROXY)?.trim();
  if (!written || target.protocol !== 'https:') return undefined;
  const exempt = (env.no_proxy || env.NO_PROXY || '').toLowerCase().match(/[^\s,]+/g) ?? [];
  if ([...THIS_MACHINE, ...exempt].some((entry) => covers(entry, target))) return undefined;
  const proxy = parseProxy(written.includes('://') ? written : `http://${written}`);
  if (!proxy) throw new Refusal('invalid', `HTTPS_PROXY ${PROXY_FORM}`);
  return proxy;
}

export function parseProxy(text: string): URL | undefined {
  // A stray % in a password would otherwise fail only at the first request.
  const wellFormed = /^https?:\/\/[^\s/?#]+\/?$/i.test(text) && !/%(?![\da-f]{2})/i.test(text);
  return wellFormed && URL.canParse(text) ? new URL(text) : undefined;
}

/** An entry is `*`, a domain with all below it, an address or a subnet. A domain or an address may have a port. */
function covers(entry: string, target: URL): boolean {
  if (entry === '*') return true;
  const [, name = entry, port] = (isIP(entry) ? null : /^(.+):(\d+)$/.exec(entry)) ?? [];
  if (port && port !== (target.port || '443')) return false;

  const host = target.hostname.replace(/^\[|[\].]$/g, '');
  const [, address = '', bits] = /^\[?([^\]/]+)\]?(?:\/(\d+))?$/.exec(name) ?? [];
  if (isIP(address)) return isIP(host) > 0 && inSubnet(host, address, bits);
  return !isIP(host) && `.${host}`.endsWith(`.${name.replace(/^\*?\./, '')}`);
}

function inSubnet(host: string, address: string, bits?: string): boolean {
  const familyOf = (ip: string): 'ipv4' | 'ipv6' => (isIP(ip) === 4 ? 'ipv4' : 'ipv6');
  const width = isIP(address) === 4 ? 32 : 128;
  const subnet = new BlockList();
  subnet.addSubnet(address, Math.min(Number(bits ?? width), width), familyOf(address));
  return subnet.check(host, familyOf(host));
}
