import {
  type Contact,
  looksLikeDomain,
  looksLikeHost,
  probeContact,
  requestContact,
  requestsToUrls,
} from '../contacts';
import { matchCommand } from './dialect';

const PROBES = 'pi[ng]|ping6|tr[aceroute]|traceroute6|tra[cert]|mtrace|nslookup';
/** These put text of the caller's choice into the packets. */
const PAYLOAD = '... da[ta]|pat[tern]|-p|pad';
/** These take a name in place of an address, and look it up. */
const LOOKUPS = `sh[ow] ip|ipv6 ro[ute]|arp|cef|bgp|mroute|rpf, sh[ow] host|hosts|arp|ro[ute], mon[itor] tra[ffic]`;
const FILE_COMMANDS = 'file|dir|mor[e]|verify|cop[y]';

/** The hosts that a device would reach or look up for one command, without its output filters. */
export function contactsOfStatement(typed: string[]): Contact[] {
  const matches = (list: string): boolean => matchCommand(list, typed) !== undefined;
  const words = typed.flatMap((word) => word.split(/["=()]/));
  if (matches(PROBES)) {
    const hosts = words.filter((word) => looksLikeHost(word) && !/^0x\w{1,4}$/i.test(word));
    // With two names, the other may be a name server.
    const carriesText = matches(PAYLOAD) || matches('nslookup * * *');
    return hosts.map(carriesText ? requestContact : probeContact);
  }
  if (matches(LOOKUPS)) return words.filter(looksLikeDomain).map(probeContact);
  const servers = matches(FILE_COMMANDS)
    ? words.flatMap((word) => /^[^/:]+\.[^/:]+(?=:)/.exec(word) ?? [])
    : [];
  return [...servers.map(requestContact), ...requestsToUrls(typed.join(' '))];
}
