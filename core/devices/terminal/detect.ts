import { PLATFORMS, type Platform } from '../../common/platforms';
import { CLIS, isInteractive } from '../../platforms';
import type { Cli } from '../../platforms/types/cli';
import { Dialogue } from './dialogue';
import type { LineStream } from './line-stream';
import { enterKey, type TerminalLogin, UnknownPrompt } from './login';
import { SHELL_PROMPT } from './patterns';

const INTERACTIVE = PLATFORMS.filter(isInteractive);

export const SHELL_COMPLAINT = /\bnot found\b|^fish: Unknown command/m;

/** Enough to run `show version` on any platform that has it. */
const GENERIC: Cli = {
  ...CLIS.ios,
  abovePrompt: CLIS.junos.abovePrompt,
  pager: new RegExp(INTERACTIVE.map((platform) => CLIS[platform].pager.source).join('|')),
};

/** Goes by the prompt where that is enough. Otherwise the only command sent is `show version`. */
export async function detectPlatform(
  wire: LineStream,
  prompt: string,
  login: TerminalLogin,
): Promise<Platform> {
  if (SHELL_PROMPT.test(prompt))
    return wire.lines.some((line) => /^--- JUNOS /.test(line)) ? 'junos' : 'linux';
  const byPrompt = INTERACTIVE.find((platform) => {
    const { recognise } = CLIS[platform];
    return 'prompt' in recognise && recognise.prompt.test(prompt);
  });
  if (byPrompt) return byPrompt;

  const dialogue = new Dialogue(wire, GENERIC, enterKey(GENERIC, login), prompt);
  const { output } = await dialogue.say('show version', login);
  const byVersion = INTERACTIVE.find((platform) => {
    const { recognise } = CLIS[platform];
    return 'version' in recognise && recognise.version.test(output);
  });
  if (byVersion) return byVersion;
  if (SHELL_COMPLAINT.test(output)) return 'linux';
  throw new UnknownPrompt(
    `The platform behind the prompt "${prompt}" is not recognised. Set it on the node.`,
  );
}
