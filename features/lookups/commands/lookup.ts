import type { Command } from 'commander';
import { addAction, formatDetails, formatTable, printDetails, printResult } from '../../../cli/client';
import type { InputOf, ReplyOf } from '../../../client';

function describeRecord({ found, contacts = [], events, ...record }: ReplyOf<'lookup-whois'>): string {
  if (!found) return `${record.registry} has no record of ${record.query}.`;
  return `${formatDetails({ ...record, ...events })}\n\n${formatTable(contacts, ['roles', 'name', 'email', 'phone'])}`;
}

export function define(command: Command): void {
  command.description('Look up MAC vendors, DNS records, WHOIS and AS numbers, from the server');

  addAction(command, 'oui <mac>', 'The vendor of a MAC address', async (client, options, mac) => {
    printDetails(options, await client.call('lookup-oui', { mac }));
  });

  addAction(
    command,
    'dns <name> [type]',
    "A name's records, or an address's names",
    async (client, options, name, type) => {
      const answer = await client.call('resolve-name', {
        name,
        type: type?.toUpperCase() as InputOf<'resolve-name'>['type'],
      });
      const none = `${answer.name}: ${answer.status.replaceAll('-', ' ')}.`;
      printResult(
        options,
        answer,
        answer.status === 'found' ? formatTable(answer.records, ['type', 'ttl', 'value']) : none,
      );
    },
  );

  addAction(
    command,
    'whois <query>',
    'Who holds a domain, an address or an AS number',
    async (client, options, query) => {
      const answer = await client.call('lookup-whois', { query });
      printResult(options, answer, describeRecord(answer));
    },
  );

  addAction(
    command,
    'asn <query>',
    'Who announces an address, or the name of an AS',
    async (client, options, query) => {
      const answer = await client.call('lookup-asn', { query });
      printResult(
        options,
        answer,
        formatTable(answer.systems, ['asn', 'prefix', 'country', 'registry', 'name']),
      );
    },
  );
}
