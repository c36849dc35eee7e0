import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { sliceWhole } from '../../core/common/text';
import { commandRules } from '../../core/devices/command-rules';
import { containsPlaceholder } from '../../core/redact';
import { readSetting } from '../../core/store/settings';
import {
  type Assessment,
  type CallContext,
  type Context,
  defineFunction,
  Failed,
  type RunKind,
  type Skill,
  type Target,
} from '../../engine/gate/operation';
import { command } from '../ssh';
import { classifyAtPrompt, linesToType } from './assess';
import { positionKey } from './position';
import { mark } from './protocol';
import { askHolder, type TerminalRequest } from './requests';
import { findOwnTerminal, type OpenTerminal, ownTerminals } from './terminals';

const OUTPUT_TAIL_LENGTH = 2000;

const byTerminal = z.object({ terminal: id.describe('Its id, from list-terminals') });
/** The assistant uses a terminal only in a chat, where the user is there to watch. */
const inChats = { right: 'use-terminal' as const, offeredTo: ['chat'] as RunKind[] };

function targetOf({ nodeId, nodeName, platform }: OpenTerminal): Target {
  return { id: nodeId, name: nodeName, platform: platform ?? undefined };
}

/**
 * For calls that do not touch the node. The node is still the target, so that the call is hidden from users who cannot
 * see it.
 */
const looking = {
  usually: 'read' as const,
  async assess({ db, actor }: Context, { terminal }: z.output<typeof byTerminal>): Promise<Assessment> {
    return { effect: 'read', targets: [targetOf(await findOwnTerminal(db, actor, terminal))] };
  },
};

async function ask(
  context: CallContext,
  terminal: number,
  request: TerminalRequest,
): Promise<string | Failed> {
  const { outcome, text } = await askHolder(context, terminal, request, context.signal);
  return outcome === 'done' ? text : new Failed(text);
}

const listTerminals = defineFunction({
  ...inChats,
  name: 'list-terminals',
  description: "The user's open terminals. The focused one is what they mean by 'my terminal'.",
  input: z.object({}),
  effect: {
    usually: 'read',
    assess: async ({ db, actor }) => ({
      effect: 'read',
      targets: (await ownTerminals(db, actor)).map(targetOf),
    }),
  },
  async handler({ db, actor }) {
    const terminals = await ownTerminals(db, actor);
    if (terminals.length === 0) return 'The user has no terminal open.';
    return terminals.map(({ id, nodeName, platform, standing }, index) => ({
      id,
      node: nodeName,
      platform,
      focused: index === 0,
      ...('busy' in standing
        ? standing
        : { prompt: standing.prompt, readsNeedApproval: standing.doubt?.reason }),
    }));
  },
});

const focusTerminal = defineFunction({
  ...inChats,
  name: 'focus-terminal',
  description: "Make a terminal the focused one, and bring it to the front of the user's terminals.",
  input: byTerminal,
  remote: true,
  effect: looking,
  handler: (context, { terminal }) => ask(context, terminal, { kind: 'focus' }),
});

const readTerminal = defineFunction({
  ...inChats,
  name: 'read-terminal',
  description: "The last lines of a terminal's scrollback, as its user sees them, redacted.",
  input: byTerminal.extend({
    lines: z.int().min(1).max(2000).default(100),
    skip: z.int().min(0).default(0).describe('Leave out this many lines at the end, to read further back'),
  }),
  remote: true,
  effect: looking,
  handler: (context, { terminal, lines, skip }) => ask(context, terminal, { kind: 'read', lines, skip }),
});

const highlightTerminalLines = defineFunction({
  ...inChats,
  name: 'highlight-terminal-lines',
  description: 'Highlight the lines that hold each text, with a note. It replaces earlier highlights.',
  input: byTerminal.extend({
    marks: z
      .array(mark.refine(({ text }) => !containsPlaceholder(text), 'Quote a part that has no placeholder'))
      .max(20),
  }),
  remote: true,
  effect: looking,
  handler: (context, { terminal, marks }) => ask(context, terminal, { kind: 'highlight', marks }),
});

const IN_TERMINAL = /^.*? in terminal \d+ /s;

const typeInTerminal = defineFunction({
  ...inChats,
  name: 'type-in-terminal',
  description:
    "Type a command at a terminal's idle prompt, as its user watches, and get its output. " +
    'A change needs approval, as does any command once the terminal may not be as it was after login.',
  input: byTerminal.extend({ command, timeoutSeconds: z.int().min(1).max(600).default(30) }),
  remote: true,
  effect: {
    usually: 'by command',
    async assess({ db, actor }, input): Promise<Assessment> {
      const terminal = await findOwnTerminal(db, actor, input.terminal);
      const { standing, platform } = terminal;
      if ('busy' in standing) throw new Refusal('conflict', `Nothing was typed. ${standing.busy}`);
      const verdict = classifyAtPrompt(
        standing,
        platform,
        input.command,
        await readSetting(db, commandRules),
      );
      // Nobody is asked to approve what could not be typed.
      const lines = verdict.class === 'dangerous' ? [] : linesToType(platform, input.command);
      const mayBeCut = verdict.class === 'write' && lines.length > 1;
      const deadline = ` Lines that are not typed within ${input.timeoutSeconds} seconds are left out.`;
      const endpoint = `${terminal.endpoint} in terminal ${terminal.id} ${positionKey(standing)}`;
      return {
        effect: verdict.class === 'read-only' ? 'read' : verdict.class,
        reason: verdict.reason + (mayBeCut ? deadline : ''),
        targets: [{ ...targetOf(terminal), endpoint }],
        command: input.command,
        contacts: verdict.contacts,
      };
    },
  },
  async handler(context, input) {
    const target = requireFound(context.assessment.targets?.[0], 'The terminal');
    const request: TerminalRequest = {
      kind: 'type',
      lines: linesToType(target.platform ?? null, input.command),
      place: target.endpoint?.replace(IN_TERMINAL, '') ?? '',
      timeoutMs: input.timeoutSeconds * 1000,
    };
    const { ok, text } = await context.send(target, async (claim, signal) => {
      await claim?.();
      const { outcome, text } = await askHolder(context, input.terminal, request, signal);
      // A write must throw here, so that the ledger records its outcome as unknown.
      if (claim && outcome === 'unfinished')
        throw new Error(sliceWhole(text, Math.max(0, text.length - OUTPUT_TAIL_LENGTH)));
      return { ok: outcome === 'done', text };
    });
    return ok ? text : new Failed(text);
  },
});

export const skill = {
  name: 'terminals',
  description: "Read, highlight and type in the user's open terminals.",
  folder: __dirname,
  functions: [listTerminals, focusTerminal, readTerminal, highlightTerminalLines, typeInTerminal],
} satisfies Skill;
