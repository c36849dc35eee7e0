import { classify } from '../../core/devices/policy';
import { words } from '../../core/devices/policy/wildcard';
import { SHELL_PROMPT } from '../../core/devices/terminal/patterns';
import { definitionOf, isInteractive, type Platform } from '../../core/platforms';
import type { Cli } from '../../core/platforms/types/cli';

/** How to read one kind of command line. `home` is the prompt that it showed after login. */
export interface Prompts {
  isPrompt(line: string): boolean;
  /** Whether a prompt is of the same node, in any mode. */
  isOwn(prompt: string, home: string): boolean;
  isHome(prompt: string, home: string): boolean;
  /**
   * Whether this line may change what later commands mean, even at the home prompt. `line` is undefined if it is not
   * known.
   */
  entered?(line: string | undefined): boolean;
  /** Like `entered`, for a line that appears on the screen. */
  shown?(line: string): boolean;
}

/** Commands that change the state of the shell or its terminal. The command policy does not care about that. */
const SHELL_STATE = words(`alias bind builtin cd command coproc declare enable eval exec export fc function
  getopts hash history let local mapfile popd printf pushd read readarray readonly screen set shopt source stty
  time tmux trap typeset ulimit umask unalias unset`);
const INERT_QUOTES = /'[^']*'|"[^"$`\\!]*"/g;
const PLAIN_PIPELINE = /^[\w ./:,@%+=*~|-]*$/;

function leavesShellAlone(line: string): boolean {
  if (line.trim() === '') return true;
  const unquoted = line.replace(INERT_QUOTES, '*');
  const programs = unquoted.split('|').map((stage) => words(stage)[0] ?? '');
  return (
    PLAIN_PIPELINE.test(unquoted) &&
    programs.every((program) => /^[a-z][\w.-]*$/.test(program) && !SHELL_STATE.includes(program)) &&
    classify('linux', line).class === 'read-only'
  );
}

const shellHost = (prompt: string): string | undefined => /@([\w.-]+)/.exec(prompt)?.[1];

/** A shell's prompt does not show its aliases, variables or functions, so every line counts. */
const SHELL: Prompts = {
  isPrompt: (line) => SHELL_PROMPT.test(line),
  isOwn: (prompt, home) => (shellHost(home) ? shellHost(prompt) === shellHost(home) : prompt === home),
  isHome: (prompt, home) => prompt === home,
  entered: (line) => line === undefined || !leavesShellAlone(line),
};

const LEAVES_DEVICE =
  /[>#\]] ?(?:do |run |\/?system[ /])?(?:ssh|s?tel(?:n|ne|net)?|connect|rlogin|attach|bash|guestshell|start.sh\w*)\b/i;
/** In configuration mode, IOS cuts a host name to this length. */
const SHORTENED_NAME = 20;

function devicePrompts({ prompt: pattern, submode }: Cli): Prompts {
  const hostOf = (prompt: string): string => pattern.exec(prompt)?.groups?.host ?? '';
  const inSubmode = (prompt: string): boolean => submode?.prompt.test(prompt) ?? false;
  return {
    isPrompt: (line) => pattern.test(line),
    isOwn(prompt, home) {
      const [shown, known] = [hostOf(prompt), hostOf(home)];
      // VRP adds the view to the name.
      const adorned =
        shown === known.slice(0, SHORTENED_NAME) || (/]$/.test(prompt) && shown.startsWith(`${known}-`));
      return shown === known || (inSubmode(prompt) && adorned);
    },
    isHome: (prompt) => !inSubmode(prompt),
    shown: (line) => LEAVES_DEVICE.test(line),
  };
}

export function promptsOf(platform: Platform): Prompts {
  return isInteractive(platform) ? devicePrompts(definitionOf(platform).cli) : SHELL;
}

const FOLDER_IN_PROMPT = /:([~/][\w./~-]*) ?[$#]$/;

/** A command as it would be after login, given the folder that a shell's prompt shows. */
export function inFolderOf(prompt: string, command: string): string {
  const folder = FOLDER_IN_PROMPT.exec(prompt)?.[1];
  return folder ? `cd ${folder} && ${command}` : command;
}
