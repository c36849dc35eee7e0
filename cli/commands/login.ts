import type { Command } from 'commander';
import { addConnectionOptions, ask, type ConnectionOptions, printResult } from '../client';
import { logIn, serverOf } from '../client/connection';
import { saveToken } from '../client/saved-sessions';

export function define(command: Command): void {
  addConnectionOptions(command)
    .description('Log in to a server and save the session')
    .argument('[username]', 'default: NOCTURNE_USER')
    .addHelpText('after', '\nThe password comes from NOCTURNE_PASSWORD, the terminal or standard input.')
    .action(async (given: string | undefined, options: ConnectionOptions) => {
      const server = serverOf(options);
      const username = given || process.env.NOCTURNE_USER || (await ask('User name'));
      const password = process.env.NOCTURNE_PASSWORD || (await ask('Password', { hidden: true }));
      const { token, userName } = await logIn(server, username, password);
      saveToken(server, token);
      printResult(options, { server, userName }, `Logged in to ${server} as ${userName}.`);
      if (process.env.NOCTURNE_TOKEN) console.error('NOCTURNE_TOKEN is set, and goes before this session.');
    });
}
