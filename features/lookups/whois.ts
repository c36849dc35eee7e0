import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { isWithinDomain, registeredDomain } from '../../core/common/domains';
import { Refusal } from '../../core/common/errors';
import { withDeadline } from '../../core/common/waiting';
import type { Context } from '../../engine/gate/operation';
import { getJson } from './rdap-client';
import { summariseRdapRecord } from './rdap-record';
import type { WhoisAnswer } from './schemas';
import { namedService, rdapBootstrap } from './settings';
import { type Address, asAddress, asName, publicAsNumber, publicPart } from './subjects';

const TIMEOUT_MS = 20_000;
const HOUR_MS = 3_600_000;

/** RFC 9224: each service is a list of entries, and the base URLs that answer for them. */
const bootstrapFile = z.object({ services: z.array(z.tuple([z.array(z.string()), z.array(z.url())])) });
type Services = z.output<typeof bootstrapFile>['services'];

const bootstraps = new LRUCache<string, Services>({ max: 8, ttl: 24 * HOUR_MS });
const answers = new LRUCache<string, WhoisAnswer>({ max: 1000, ttl: HOUR_MS });

interface Question {
  file: 'dns' | 'ipv4' | 'ipv6' | 'asn';
  segment: 'domain' | 'ip' | 'autnum';
  query: string;
  /** How closely an entry of the bootstrap file matches. Higher is closer, and undefined means no match. */
  closeness(entry: string): number | undefined;
}

function aboutAddress(address: Address): Question {
  const closeness = (entry: string): number | undefined => {
    if (!ipaddr.isValidCIDR(entry)) return undefined;
    const [network, length] = ipaddr.parseCIDR(entry);
    return network.kind() === address.kind() && address.match(network, length) ? length : undefined;
  };
  return { file: address.kind(), segment: 'ip', query: address.toString(), closeness };
}

function aboutSystem(asn: number): Question {
  const closeness = (entry: string): number | undefined => {
    const [first = 0, last = first] = entry.split('-').map(Number);
    return asn >= first && asn <= last ? first - last : undefined;
  };
  return { file: 'asn', segment: 'autnum', query: String(asn), closeness };
}

/** A registry knows only the registered domain, so the host's own labels are not sent. */
function aboutName(name: string): Question {
  const domain = registeredDomain(name);
  if (!domain || isWithinDomain(name, 'arpa'))
    throw new Refusal('invalid', `${name} is not under a public suffix, so it is not sent outside`);
  const closeness = (entry: string): number | undefined =>
    entry === '' || isWithinDomain(domain, entry) ? entry.length : undefined;
  return { file: 'dns', segment: 'domain', query: domain, closeness };
}

function questionOf(text: string): Question {
  const address = asAddress(text);
  if (address) return aboutAddress(publicPart(address));
  const asn = publicAsNumber(text);
  return asn === undefined ? aboutName(asName(text, 'query')) : aboutSystem(asn);
}

/** A base URL is only a folder if it ends in a slash. */
function below(base: string, path: string): URL {
  return new URL(path, base.endsWith('/') ? base : `${base}/`);
}

async function registryFor(
  { file, query, closeness }: Question,
  bootstrap: string,
  signal: AbortSignal,
): Promise<string> {
  const url = below(bootstrap, `${file}.json`);
  let services = bootstraps.get(url.href);
  if (!services) {
    services = bootstrapFile.safeParse((await getJson(url, url, signal)).body).data?.services;
    if (!services)
      throw new Refusal('unavailable', `${rdapBootstrap.name} has no bootstrap file ${file}.json`);
    bootstraps.set(url.href, services);
  }
  const [closest] = services
    .flatMap(([entries, urls]) => entries.map((entry) => ({ urls, score: closeness(entry) })))
    .filter(({ score }) => score !== undefined)
    .sort((a, b) => Number(b.score) - Number(a.score));
  const base = closest?.urls.find((candidate) => candidate.startsWith('https:')) ?? closest?.urls[0];
  if (base) return base;
  throw new Refusal(
    'not-found',
    `No registry offers RDAP for ${query}. That does not say whether it is registered.`,
  );
}

export async function lookUpWhois(context: Context, text: string): Promise<WhoisAnswer> {
  const question = questionOf(text);
  const bootstrap = await namedService(context.db, rdapBootstrap);
  const signal = withDeadline(context.signal, TIMEOUT_MS);
  const url = below(await registryFor(question, bootstrap, signal), `${question.segment}/${question.query}`);
  const known = answers.get(url.href);
  if (known) return known;

  const { host, body } = await getJson(url, new URL(bootstrap), signal);
  const answer = { query: question.query, ...summariseRdapRecord(body, host) };
  answers.set(url.href, answer);
  return answer;
}
