import { defineOperation } from '../../engine/gate/operation';
import { dnsAnswer, dnsRequest, loadDns } from './lookups';

export const operations = [
  // The model's function has no route, because it needs approval for some names and a user's own lookup does not.
  defineOperation({
    name: 'resolve-name',
    description: 'The DNS records of a name, or the names of an address',
    route: { method: 'POST', path: '/v1/lookups/dns' },
    right: 'use-assistant',
    remote: true,
    input: dnsRequest,
    output: dnsAnswer,
    handler: async (context, request) => (await loadDns()).lookUpDns(context, request),
  }),
];
