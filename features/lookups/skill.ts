import { defineFunction, type Skill } from '../../engine/gate/operation';
import {
  asnAnswer,
  asnRequest,
  dnsRequest,
  loadAsn,
  loadDns,
  loadWhois,
  lookUpOui,
  ouiAnswer,
  ouiRequest,
  whoisAnswer,
  whoisRequest,
} from './lookups';

const right = 'use-assistant';

// Lookups that send something outside are POSTs, so that a user's lookups are audited too.
export const skill = {
  name: 'lookups',
  description: 'MAC vendors, DNS, WHOIS and AS numbers.',
  folder: __dirname,
  functions: [
    defineFunction({
      name: 'lookup-oui',
      description: 'The vendor of a MAC address.',
      route: { method: 'GET', path: '/v1/lookups/oui' },
      right,
      effect: 'read',
      input: ouiRequest,
      output: ouiAnswer,
      handler: (_, { mac }) => lookUpOui(mac),
    }),
    defineFunction({
      name: 'lookup-dns',
      description: 'The DNS records of a name, or the names of an address.',
      right,
      effect: {
        usually: 'read',
        assess: async (context, request) => (await loadDns()).assessDns(context, request),
      },
      remote: true,
      input: dnsRequest,
      handler: async (context, request) => (await loadDns()).lookUpDns(context, request),
    }),
    defineFunction({
      name: 'lookup-whois',
      description: 'Who holds a domain, an IP address or an AS number, with dates and contacts.',
      route: { method: 'POST', path: '/v1/lookups/whois' },
      right,
      effect: 'read',
      remote: true,
      input: whoisRequest,
      output: whoisAnswer,
      handler: async (context, { query }) => (await loadWhois()).lookUpWhois(context, query),
    }),
    defineFunction({
      name: 'lookup-asn',
      description: 'The AS that announces an IP address, or the name of an AS.',
      route: { method: 'POST', path: '/v1/lookups/asn' },
      right,
      effect: 'read',
      remote: true,
      input: asnRequest,
      output: asnAnswer,
      handler: async (context, { query }) => (await loadAsn()).lookUpAsn(context, query),
    }),
  ],
} satisfies Skill;
