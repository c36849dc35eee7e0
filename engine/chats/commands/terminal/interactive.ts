import { messageOf } from '../../../../core/common/errors';
import { COMMANDS, describeChatSettings, showRecentTurns } from './commands';
import { appendInputHistory } from './input-history';
import { Keyboard } from './keyboard';
import { type ChatSession, fetchChat } from './session';
import { send } from './turn';

const QUIT = ['quit', 'exit', 'q'];
const COMPLETIONS = [...Object.keys(COMMANDS), 'quit', 'exit'].map((name) => `/${name}`);

/** The chat at a terminal, until its user leaves. */
export async function runInteractiveChat(session: ChatSession, resumed: boolean): Promise<void> {
  const { client, screen, userName } = session;
  const keyboard = new Keyboard(screen.fancy);
  const report = (error: unknown): void => screen.say(messageOf(error), 'red');
  session.keyboard = keyboard;
  try {
    screen.say(`Connected to ${client.server} as ${userName}. /help lists the commands.`, 'dim');
    if (resumed) await showRecentTurns(session);
    else screen.say(describeChatSettings(await fetchChat(session)), 'dim');

    for (;;) {
      const line = await keyboard.message(screen.styled(['bold', 'cyan'], 'You> '), COMPLETIONS);
      if (line === undefined || QUIT.includes(parseCommand(line)?.name ?? '')) return;
      try {
        appendInputHistory(line);
      } catch (error) {
        report(error);
      }
      await runSlashCommand(session, line).catch(report);
    }
  } finally {
    keyboard.close();
  }
}

/** A path such as /var/log begins a message, and so does a space. */
function parseCommand(line: string): { name: string; argument: string } | undefined {
  const [, name, argument = ''] = /^\/([a-z-]+)(?:\s(.*))?$/is.exec(line) ?? [];
  return name ? { name: name.toLowerCase(), argument: argument.trim() } : undefined;
}

async function runSlashCommand(session: ChatSession, line: string): Promise<void> {
  const parsed = parseCommand(line);
  if (!parsed) {
    if (line.trim()) await send(session, line);
    return;
  }
  const command = Object.hasOwn(COMMANDS, parsed.name) ? COMMANDS[parsed.name] : undefined;
  if (!command)
    throw new Error(`There is no command /${parsed.name}. See /help, or start a message with a space.`);
  const news = await command.run(session, parsed.argument);
  if (news) session.screen.say(news);
}
