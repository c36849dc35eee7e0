import { writeFile } from 'node:fs/promises';
import { formatDetails, formatTable, formatValue, positiveInteger } from '../../../../cli/client';
import { pathOf, type ReplyOf } from '../../../../client';
import {
  type ChatJson,
  type ChatSession,
  dropIfUnused,
  fetchChat,
  fetchObject,
  patchChat,
  setChatContext,
} from './session';
import { Transcript } from './transcript';
import { followTurn, send } from './turn';

const CHATS_LISTED = 20;
const TURNS_RECALLED = 5;

interface SlashCommand {
  argument?: string;
  description: string;
  /** Returns what to tell the user. */
  run(session: ChatSession, argument: string): Promise<string | undefined>;
}

const KEYS =
  'Ctrl-C stops the turn or clears the line. Ctrl-D leaves.\nUp recalls a line, and Tab completes a command.';

export const COMMANDS: Record<string, SlashCommand> = {
  help: { description: 'Show this list', run: async () => help() },
  status: { description: 'Show the server, the context, the chat settings and the tokens used', run: status },
  clear: {
    description: "Forget this chat's history",
    async run(session) {
      await session.client.call('clear-chat', { id: session.chatId });
      return 'The history is cleared.';
    },
  },
  object: {
    argument: '[name]',
    description: 'Talk about this object. With no name, clear the context',
    async run(session, name) {
      const object = name ? await fetchObject(session.client, name) : undefined;
      await setChatContext(session, { objectId: object?.id });
      return object ? `Context: ${object.name} (${object.id})` : 'The context is cleared.';
    },
  },
  incident: {
    argument: '[id]',
    description: 'Talk about this incident. With no id, clear the context',
    async run(session, id) {
      await setChatContext(session, { incidentId: id ? positiveInteger(id) : undefined });
      return id ? `Context: incident ${id}` : 'The context is cleared.';
    },
  },
  mode: choice('mode', ({ modes }) => modes.map(({ key }) => key)),
  permission: choice('permission', () => ['ask', 'auto', 'go-nuts']),
  provider: choice('provider', ({ providers }) => ['default', ...providers]),
  configure: {
    argument: '<minutes>',
    description: 'Start configuration mode, which go-nuts needs. 0 ends it',
    async run({ client }, minutes) {
      const body = { minutes: minutes === '0' ? 0 : positiveInteger(minutes) };
      const { until } = await client.call('set-configuration-mode', body);
      return `Configuration mode is ${until ? `on until ${formatValue(until)}` : 'off'}.`;
    },
  },
  history: {
    argument: '[text]',
    description: 'List your chats, or those that hold the text',
    async run({ client }, search) {
      const chats = await client.list('list-chats', { search: search || undefined }, { limit: CHATS_LISTED });
      return formatTable(chats, ['id', 'updatedAt', 'title'], process.stdout.columns);
    },
  },
  resume: {
    argument: '<id>',
    description: 'Continue an earlier chat',
    async run(session, id) {
      await switchTo(session, await fetchChat({ ...session, chatId: positiveInteger(id) }));
      await showRecentTurns(session);
      return undefined;
    },
  },
  new: {
    description: 'Start another chat, and keep this one',
    async run(session) {
      await switchTo(session, await session.client.call('create-chat'));
      return describeChatSettings(await fetchChat(session));
    },
  },
  export: { argument: '[file]', description: 'Save this chat as Markdown', run: exportChat },
  prompt: { argument: '[name]', description: 'Send a saved prompt, or list them', run: savedPrompt },
};

export function describeChatSettings({ id, mode, permission, provider }: ChatJson): string {
  return `Chat ${id}: mode ${mode}, permission ${permission}, provider ${provider ?? 'default'}.`;
}

/** Shows the last turns, and joins the one that is still going on. */
export async function showRecentTurns(session: ChatSession): Promise<void> {
  const { client, screen } = session;
  screen.say(describeChatSettings(await fetchChat(session)), 'dim');
  const turns = await client.list('list-turns', { id: session.chatId }, { limit: TURNS_RECALLED });
  for (const { id, steps, endedAt, state, explanation } of turns.reverse()) {
    screen.brief(`You> ${steps[0]?.text ?? ''}`, 'dim');
    if (!endedAt) {
      await followTurn(session, id);
      return;
    }
    const transcript = new Transcript(screen);
    for (const step of steps) transcript.addStep(step);
    if (state !== 'completed') screen.brief(explanation ?? state, 'yellow');
  }
}

function help(): string {
  const lines = Object.entries(COMMANDS).map(
    ([name, { argument = '', description }]) => `/${name} ${argument}`.padEnd(22) + description,
  );
  return [...lines, `${'/quit, /exit, /q'.padEnd(22)}Leave. The chat is kept`, '', KEYS].join('\n');
}

function choice(
  field: 'mode' | 'permission' | 'provider',
  options: (assistant: ReplyOf<'get-assistant'>) => string[],
): SlashCommand {
  return {
    argument: '[name]',
    description: `Set the ${field}, or list the choices`,
    async run(session, name) {
      const value = field === 'provider' && name === 'default' ? null : name;
      if (name) return describeChatSettings(await patchChat(session, { [field]: value }));
      const choices = options(await session.client.call('get-assistant'));
      return `${describeChatSettings(await fetchChat(session))}\nChoose from: ${choices.join(', ')}`;
    },
  };
}

async function status(session: ChatSession): Promise<string> {
  const { client, userName } = session;
  const chat = await fetchChat(session);
  const { configurationMode } = await client.call('get-assistant');
  const object = chat.objectId && (await client.call('get-object', { object: chat.objectId }));
  return formatDetails(chat, [
    ['Server', () => `${client.server}, as ${userName}`],
    ['Chat', () => chat.id],
    'title',
    ['Context', () => object && `${object.name} (${chat.objectId})`],
    ['Incident', () => chat.incidentId],
    'mode',
    'permission',
    ['Configuring until', () => configurationMode.until],
    ['Provider', () => chat.provider ?? 'default'],
    ['Tokens', () => `${chat.usage.inputTokens} in, ${chat.usage.outputTokens} out`],
  ]);
}

async function switchTo(session: ChatSession, { id }: ChatJson): Promise<void> {
  if (id !== session.chatId) await dropIfUnused(session);
  session.chatId = id;
}

async function exportChat(session: ChatSession, given: string): Promise<string> {
  const file = given || `chat-${session.chatId}.md`;
  const markdown = await (await session.client.request(pathOf('export-chat', { id: session.chatId }))).text();
  await writeFile(file, markdown, { flag: 'wx', mode: 0o600 }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST' ? new Error(`${file} exists. Name another file.`) : error;
  });
  return `Saved as ${file}.`;
}

async function savedPrompt(session: ChatSession, name: string): Promise<string | undefined> {
  const prompts = await session.client.list('list-saved-prompts');
  if (!name) return formatTable(prompts, ['name', 'description', 'promptText'], process.stdout.columns);
  const prompt = prompts.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
  if (!prompt) throw new Error(`You have no saved prompt "${name}". /prompt lists them.`);
  session.screen.say(prompt.promptText, 'dim');
  await send(session, prompt.promptText);
  return undefined;
}
