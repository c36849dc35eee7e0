import type { Command } from 'commander';
import { addConnectionOptions, type ConnectionOptions, connect } from '../../../cli/client';
import { pathOf } from '../../../client';

export function define(command: Command): void {
  addConnectionOptions(command)
    .description(
      "Offer Nocturne's functions to another assistant, as an MCP server on standard input and output",
    )
    .option('--skills <list>', 'offer only these, and the general functions')
    .action(async (options: ConnectionOptions & { skills?: string }) => {
      const client = await connect(options);
      const { relayStdio } = await import('./bridge/relay.js');
      await relayStdio(client, pathOf('mcp', { skills: options.skills }));
    });
}
