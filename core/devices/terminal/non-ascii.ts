import type { Dialogue, DialogueLimits } from './dialogue';
import type { CommandLine } from './script';

/** Its two bytes are still plain characters after a seven-bit line has dropped their top bits. */
const HARMLESS = 'é';
/** Few enough to fit on the line without scrolling. */
const AT_A_TIME = 16;

/**
 * Says why the lines cannot be typed on this device, if they hold a character that it does not take as text.
 * Such a character would arrive as other letters, or as keys such as Enter, so each is tried first without Enter.
 */
export async function findUntypable(
  dialogue: Dialogue,
  lines: CommandLine[],
  limits: DialogueLimits,
): Promise<string | undefined> {
  const characters = [...new Set(lines.flatMap(({ text }) => text.match(/\P{ASCII}/gu) ?? []))];
  if (characters.length === 0) return undefined;
  if (dialogue.cli.allowEightBits) await dialogue.say(dialogue.cli.allowEightBits, limits);

  let intact = await dialogue.echoesIntact(HARMLESS, limits);
  for (let at = 0; intact && at < characters.length; at += AT_A_TIME) {
    intact = await dialogue.echoesIntact(HARMLESS + characters.slice(at, at + AT_A_TIME).join(''), limits);
  }
  if (intact) return undefined;
  const examples = characters.slice(0, AT_A_TIME).join(' ');
  return `Nothing was sent, because this device's command line does not accept these characters: ${examples}. Use ASCII text.`;
}
