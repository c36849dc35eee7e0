import type { Command } from 'commander';
import { ApiClient, addConnectionOptions, type ConnectionOptions, printResult } from '../../../cli/client';
import { serverUrlOf } from '../../../cli/client/connection';
import { forgetToken, savedToken } from '../../../cli/client/saved-sessions';
import { ApiError } from '../../../client';

export function define(command: Command): void {
  addConnectionOptions(command)
    .description('End the saved session')
    .action(async (options: ConnectionOptions) => {
      const server = serverUrlOf(options);
      const token = savedToken(server);
      if (!token) return printResult(options, { server }, `Not logged in to ${server}.`);
      // The token leaves the disk even when the server cannot be reached.
      forgetToken(server);
      await new ApiClient(server, token).call('logout').catch((error: unknown) => {
        const alreadyEnded = error instanceof ApiError && error.status === 401;
        if (!alreadyEnded) throw error;
      });
      printResult(options, { server }, `Logged out of ${server}.`);
    });
}
