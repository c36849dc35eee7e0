import { type Command, Option } from 'commander';
import { positiveInteger } from '../../../cli/client';
import type { ChatOptions } from './terminal/start';

const NOTES = `
With a message, as an argument or on standard input, it prints the reply and exits, and approves nothing.
Exit codes: 0 answered, 1 failed, 2 it needed a person, 130 interrupted.

Environment: NOCTURNE_URL, NOCTURNE_TOKEN, NOCTURNE_USER, NOCTURNE_PASSWORD.
When none of those is set: NETXMS_SERVER, NETXMS_USER, NETXMS_PASSWORD.`;

export function define(command: Command): void {
  const byId = (flags: string, description: string): Option =>
    new Option(flags, description).argParser(positiveInteger);
  command
    .description('Talk to the assistant')
    .version(command.parent?.version() ?? '')
    .argument('[message...]', 'ask this and exit')
    .option('-s, --server <host>', 'host name or URL (default: http://127.0.0.1:8787)')
    .option('--port <port>', 'used when the server is named without one', positiveInteger)
    .option('-u, --user <name>', 'log in as this user')
    .option('-p, --password <password>', 'other users of this machine can see it; prefer NOCTURNE_PASSWORD')
    .option('--no-verify-ssl', "do not verify the server's certificate")
    .option('--no-save-session', 'neither use nor save a session')
    .option('--clear-session', 'forget the saved session and exit')
    .addOption(new Option('-n, --node <name>', 'talk about this node').conflicts(['object', 'incident']))
    .addOption(byId('-o, --object <id>', 'talk about this object').conflicts('incident'))
    .addOption(byId('-i, --incident <id>', 'talk about this incident'))
    .addOption(byId('-r, --resume <id>', 'continue this chat'))
    .option('--mode <key>', 'such as auto-pilot or overlord')
    .option('--permission <level>', 'ask, auto or go-nuts')
    .option('--provider <name>', 'the model provider')
    .option('--plain', 'no colours or formatting')
    .addHelpText('after', NOTES)
    .action(async (words: string[], options: ChatOptions) => {
      const { startChat } = await import('./terminal/start.js');
      await startChat(words.join(' '), options);
    });
}
