import type { Command } from 'commander';
import { addAction, printList, printResult } from '../../../cli/client';
import type { SetupStep } from '../alert';

export function define(command: Command): void {
  command.description('Connect the monitoring systems that send alerts. `token revoke` disconnects one');

  addAction(command, 'list', 'List the senders, with the latest alert of each', async (client, options) => {
    printList(options, (await client.call('list-alert-senders')).items, [
      'tokenId',
      'name',
      'format',
      'refused',
      'heardAt',
      'node',
      'message',
    ]);
  });

  addAction<{ name?: string; baseUrl?: string }>(
    command,
    'connect <format>',
    'Print a new token and the steps for alertmanager, grafana, zabbix, librenms or generic',
    async (client, options, format) => {
      const baseUrl = options.baseUrl ?? (await client.call('list-alert-senders')).publicUrl ?? client.server;
      const sender = await client.call('create-alert-sender', {
        format,
        name: options.name ?? format,
        baseUrl,
      });
      printResult(options, sender, sender.steps.map(describeStep).join('\n\n'));
    },
  )
    .option('--name <name>', 'the name of its token (default: the format)')
    .option(
      '--base-url <url>',
      "Nocturne's address as the sender reaches it (default: Server.PublicUrl, or --server)",
    );
}

function describeStep({ text, fields = {}, paste }: SetupStep, index: number): string {
  const values = Object.entries(fields).map(([name, value]) => `${name}: ${value}`);
  return [`${index + 1}. ${text}`, values.join('\n'), paste].filter(Boolean).join('\n\n');
}
