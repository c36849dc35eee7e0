import { Refusal } from '../../common/errors';
import { definitionOf, type InteractivePlatform } from '../../platforms';
import { SHELL_COMPLAINT } from './detect';
import { Dialogue } from './dialogue';
import { hasUncommitted } from './home';
import type { LineStream } from './line-stream';
import { enterKey, reachPrompt, type TerminalLogin } from './login';
import { PASSWORD_QUESTION, SHELL_PROMPT } from './patterns';

export interface Access extends TerminalLogin {
  enablePassword?: string;
  /** Awaited while the device asks for the enable password. If it throws, the password is not sent. */
  beforeEnablePassword?(signal: AbortSignal): Promise<void>;
}

/** Takes a session from its first prompt to one that is privileged, in no submode, and not paging. */
export async function prepareSession(
  wire: LineStream,
  platform: InteractivePlatform,
  firstPrompt: string,
  access: Access,
): Promise<Dialogue> {
  const cli = definitionOf(platform).cli;
  const dialogue = new Dialogue(wire, cli, enterKey(cli, access), firstPrompt);
  const startCli = async (): Promise<void> => {
    if (!cli.startFromShell) return;
    wire.begin(cli.startFromShell + dialogue.enter);
    dialogue.prompt = (await reachPrompt(wire, { ...access, consoleServer: false }, cli)).prompt;
  };

  if (SHELL_PROMPT.test(firstPrompt)) await startCli();
  if (!cli.prompt.test(dialogue.prompt)) {
    throw new Refusal(
      'invalid',
      `"${dialogue.prompt}" is not a prompt of ${platform}. Check the node's platform.`,
    );
  }
  await leaveSubmode(dialogue, access);
  await enable(dialogue, access);
  // A root shell's prompt can look just like the device's. Its reply to the first command does not.
  if (!(await setUp(dialogue, access))) {
    await startCli();
    if (!(await setUp(dialogue, access))) {
      throw new Refusal(
        'invalid',
        `The login leads to a Unix shell, not to ${platform}. Check the node's platform.`,
      );
    }
  }
  return dialogue;
}

export function isPrivileged({ cli, prompt }: Dialogue): boolean {
  return cli.prompt.exec(prompt)?.groups?.level !== '>';
}

async function leaveSubmode(dialogue: Dialogue, access: Access): Promise<void> {
  const { submode } = dialogue.cli;
  if (!submode || !dialogue.inSubmode) return;
  if (await hasUncommitted(dialogue, access)) {
    throw new Refusal(
      'conflict',
      'Someone left uncommitted configuration in this session. It was not touched.',
    );
  }
  await dialogue.say(submode.leave, access);
  if (dialogue.inSubmode) throw new Refusal('conflict', `The session is stuck at "${dialogue.prompt}"`);
}

async function enable(dialogue: Dialogue, access: Access): Promise<void> {
  const { enablePassword } = access;
  const policy = dialogue.cli.enable;
  if (!policy || isPrivileged(dialogue) || (policy === 'with-password' && enablePassword === undefined))
    return;
  const { question } = await dialogue.say('enable', access);
  const asksPassword = question !== undefined && PASSWORD_QUESTION.test(question);
  if (asksPassword && enablePassword !== undefined) {
    await access.beforeEnablePassword?.(access.signal);
    await dialogue.answerSecret(enablePassword, access);
  } else if (question !== undefined && !(await dialogue.interrupt())) {
    throw new Refusal('forbidden', `The device asks "${question}" for enable, and no answer is stored`);
  }
  if (enablePassword !== undefined && !isPrivileged(dialogue)) {
    const refused = asksPassword ? 'the enable password' : 'enable for this account';
    throw new Refusal('forbidden', `The device refused ${refused}`);
  }
}

/** False when it was a Unix shell that replied. */
async function setUp(dialogue: Dialogue, access: Access): Promise<boolean> {
  for (const [index, command] of dialogue.cli.setup.entries()) {
    const reply = await dialogue.say(command, access);
    if (reply.end !== 'prompt') throw new Refusal('unavailable', `"${command}" did not return to the prompt`);
    if (!reply.failed && SHELL_COMPLAINT.test(reply.output)) return false;
    if (index === 0) dialogue.pages = reply.failed;
  }
  return true;
}
