import { fstatSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { forgetToken } from '../../../../cli/client/saved-sessions';
import { runInteractiveChat } from './interactive';
import { chosenServer, type LoginOptions, openLogin } from './login';
import { ChatScreen } from './screen';
import {
  type ChatChoices,
  type ChatSession,
  dropIfUnused,
  fetchChat,
  fetchObject,
  patchChat,
  setChatContext,
} from './session';
import { EXIT_CODES, send } from './turn';

export interface ChatOptions extends LoginOptions {
  verifySsl: boolean;
  clearSession?: boolean;
  node?: string;
  object?: number;
  incident?: number;
  resume?: number;
  mode?: string;
  permission?: ChatChoices['permission'];
  provider?: string;
  plain?: boolean;
}

export async function startChat(argument: string, options: ChatOptions): Promise<void> {
  const screen = new ChatScreen(options.plain === true);
  if (options.clearSession) {
    forgetToken(chosenServer(options));
    screen.say(`The session for ${chosenServer(options)} is forgotten.`);
    return;
  }
  // Node itself warns of this, once.
  if (!options.verifySsl) process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';

  const message = await singleMessage(argument);
  const { client, userName, close } = await openLogin(options);
  let session: ChatSession | undefined;
  try {
    const chatId = options.resume ?? (await client.call('create-chat')).id;
    session = { client, userName, screen, chatId };
    await applyOptions(session, options);
    if (message) process.exitCode = EXIT_CODES[await send(session, message)];
    else await runInteractiveChat(session, options.resume !== undefined);
  } finally {
    // Tidying up must not hide what went wrong, nor fail a chat that went well.
    if (session) await closeChat(session).catch(() => {});
    await close().catch(() => {});
  }
}

/** The argument, followed by whatever is piped in. Empty for a chat at the terminal. */
async function singleMessage(argument: string): Promise<string> {
  if (process.stdin.isTTY) return argument.trim();
  const input = fstatSync(0);
  // A parent process often leaves a socket open here, and never writes to it.
  const piped = !argument || input.isFIFO() || input.isFile() ? await text(process.stdin) : '';
  const message = `${argument}\n\n${piped}`.trim();
  if (!message) throw new Error('There is no message. Give one as an argument or on standard input.');
  return message;
}

async function applyOptions(session: ChatSession, options: ChatOptions): Promise<void> {
  const { mode, permission, provider, node, incident: incidentId } = options;
  if (mode || permission || provider) await patchChat(session, { mode, permission, provider });
  const object = node ? await fetchObject(session.client, node) : undefined;
  const objectId = object?.id ?? options.object;
  if (objectId || incidentId) await setChatContext(session, { objectId, incidentId });
  if (object) session.screen.say(`Context: ${object.name} (${object.id})`, 'dim');
}

async function closeChat(session: ChatSession): Promise<void> {
  const { lastRunId, busy } = await fetchChat(session);
  if (!lastRunId) await dropIfUnused(session);
  else if (session.keyboard || busy)
    session.screen.say(`To go on: nocturne chat --resume ${session.chatId}`, 'dim');
}
