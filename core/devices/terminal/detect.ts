import { definitionOf, INTERACTIVE_PLATFORMS, type Platform } from '../../platforms';
import { ciscoCli } from '../../platforms/shared/cisco/cli';
import type { Cli } from '../../platforms/types/cli';
import { Dialogue } from './dialogue';
import type { LineStream } from './line-stream';
import { ABOVE_PROMPT, enterKey, type TerminalLogin, UnknownPrompt } from './login';
import { SHELL_PROMPT } from './patterns';

export const SHELL_COMPLAINT = /\bnot found\b|^fish: Unknown command/m;

/** Enough to run `show version` on any platform that has it. */
const GENERIC: Cli = {
  ...ciscoCli,
  abovePrompt: ABOVE_PROMPT,
  pager: new RegExp(
    INTERACTIVE_PLATFORMS.map((platform) => definitionOf(platform).cli.pager.source).join('|'),
  ),
};

/** Detects the platform from the prompt if possible. Otherwise the only command sent is `show version`. */
export async function detectPlatform(
  wire: LineStream,
  prompt: string,
  login: TerminalLogin,
): Promise<Platform> {
  if (SHELL_PROMPT.test(prompt)) {
    const byBanner = INTERACTIVE_PLATFORMS.find((platform) =>
      wire.lines.some((line) => definitionOf(platform).recognise.shellBanner?.test(line)),
    );
    return byBanner ?? 'linux';
  }
  const byPrompt = INTERACTIVE_PLATFORMS.find((platform) => {
    const { recognise } = definitionOf(platform);
    return 'prompt' in recognise && recognise.prompt.test(prompt);
  });
  if (byPrompt) return byPrompt;

  const dialogue = new Dialogue(wire, GENERIC, enterKey(GENERIC, login), prompt);
  const { output } = await dialogue.say('show version', login);
  const byVersion = INTERACTIVE_PLATFORMS.find((platform) => {
    const { recognise } = definitionOf(platform);
    return 'version' in recognise && recognise.version.test(output);
  });
  if (byVersion) return byVersion;
  if (SHELL_COMPLAINT.test(output)) return 'linux';
  throw new UnknownPrompt(
    `The platform behind the prompt "${prompt}" is not recognised. Set it on the node.`,
  );
}
