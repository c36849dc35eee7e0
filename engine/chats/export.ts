import type { Actor } from '../../core/access/actor';
import { fenced } from '../../core/common/markdown';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import { assistantName } from '../loop/prompts';
import type { StepView } from '../loop/run-views';
import { type ChatTurn, getChat, listTurns } from './views';

/** The whole chat as Markdown, with each call and the result that the model saw. */
export async function exportChat(db: Db, actor: Actor, chatId: number): Promise<string> {
  const { title } = await getChat(db, actor, chatId);
  const assistant = await readSetting(db, assistantName);
  const turns: ChatTurn[] = [];
  let after: number | undefined;
  do {
    const page = await listTurns(db, actor, chatId, { limit: 100, after });
    turns.push(...page.items);
    after = page.next ?? undefined;
  } while (after);

  const blocks = turns.reverse().flatMap((turn) => turnBlocks(turn, assistant));
  return `${[`# ${literal(title ?? `Chat ${chatId}`)}`, ...blocks].join('\n\n')}\n`;
}

function turnBlocks(turn: ChatTurn, assistant: string): string[] {
  const { user, createdAt, steps, state, explanation, uncited } = turn;
  const ofKind = (kind: StepView['kind']): StepView[] => steps.filter((step) => step.kind === kind);
  const outcome = explanation ? `${state}: ${explanation}` : state;
  return [
    `## ${literal(user)}, ${createdAt.toISOString()}`,
    ...ofKind('prompt').map(({ text }) => quoted(text)),
    `## ${literal(assistant)}`,
    ...ofKind('reply').flatMap(replyBlocks),
    ...(uncited ? ['_This answer cites no evidence._'] : []),
    ...(state === 'completed' ? [] : [`_This turn is ${literal(outcome)}_`]),
  ];
}

function replyBlocks({ text, calls }: StepView): string[] {
  const callBlocks = calls.flatMap(({ name, arguments: input, status, result }) => [
    `**${literal(name)}** (${status})`,
    fenced(JSON.stringify(input), 'json'),
    ...(result ? [fenced(result.trimEnd(), 'text')] : []),
  ]);
  return text.trim() ? [quoted(text), ...callBlocks] : callBlocks;
}

/** Quoted text keeps its Markdown, but cannot leave a code fence open or look like another turn. */
function quoted(text: string): string {
  return `> ${text.trim().replace(/\r\n?|\n/g, '\n> ')}`;
}

function literal(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>&#~]/g, '\\$&');
}
