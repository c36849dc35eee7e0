import type { Command } from 'commander';
import { addConnectionOptions, type ConnectionOptions, printResult, promptUser } from '../../../cli/client';
import { type CliSession, logInToServer, serverUrlOf } from '../../../cli/client/connection';
import { ApiClient } from '../../../cli/client/http';
import { saveToken } from '../../../cli/client/saved-sessions';

export function define(command: Command): void {
  addConnectionOptions(command)
    .description('Log in to a server and save the session')
    .argument('[username]', 'default: NOCTURNE_USER')
    .option('--sso', 'log in through a browser, with single sign-on')
    .addHelpText('after', '\nThe password comes from NOCTURNE_PASSWORD, the terminal or standard input.')
    .action(async (given: string | undefined, options: ConnectionOptions & { sso?: true }) => {
      const server = serverUrlOf(options);
      const { token, userName } = await (options.sso ? throughBrowser(server) : withPassword(server, given));
      saveToken(server, token);
      printResult(options, { server, userName }, `Logged in to ${server} as ${userName}.`);
      if (process.env.NOCTURNE_TOKEN)
        console.error('NOCTURNE_TOKEN is set, and is used instead of this session.');
    });
}

async function withPassword(server: string, given: string | undefined): Promise<CliSession> {
  const username = given || process.env.NOCTURNE_USER || (await promptUser('User name'));
  const password = process.env.NOCTURNE_PASSWORD || (await promptUser('Password', { hidden: true }));
  return logInToServer(server, username, password);
}

/** The token is pasted, since the browser is often on another machine than the terminal. */
async function throughBrowser(server: string): Promise<CliSession> {
  console.error(`Open ${server}/cli-login in a browser, log in, and paste the token that it shows.`);
  const token = (await promptUser('Token', { hidden: true })).trim();
  if (!/^noc_[\w-]+$/.test(token)) throw new Error('That is not a token. One begins with noc_.');
  const { userName } = await new ApiClient(server, token).call('get-status');
  return { token, userName };
}
