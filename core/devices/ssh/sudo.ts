import { createInterface } from 'node:readline';
import type { ClientChannel } from 'ssh2';
import { messageOf } from '../../common/errors';
import { shellQuoted } from '../../common/text';
import type { LockoutGuard, LoginVerdict } from '../lockout-guard';
import type { CommandResult } from '../session';

/** sudo never says that a password was right. After a wrong one it asks again, within about 3 s. */
const VERDICT_MS = 5000;
const REQUEST = 'nocturne-askpass';
/** Answers have one size, so that two sudos in a pipeline each read exactly one, and `ps` shows no length. */
const ANSWER_BYTES = 1024;

export function mentionsSudo(command: string): boolean {
  return /\bsudo\b/.test(command);
}

/** Makes sudo run the shell commands in ASKPASS when it needs the password. */
export const ASKPASS_EXPORTS = `export DISPLAY= SUDO_ASKPASS="$(command -v awk)" SUDO_PROMPT='BEGIN{system(ENVIRON["ASKPASS"])}'`;

/**
 * Goes before a command where sudoers has `requiretty`. `script` gives each sudo a terminal on the host itself, so
 * nothing depends on the connection. Input and output bypass that terminal, and sudo never prompts at it.
 */
export const SUDO_WITH_TERMINAL = `sudo() ( ${[
  'words=-n count=0',
  '[ -z "$SUDO_ASKPASS" ] || words=-A',
  String.raw`for word in "$@"; do count=$((count + 1)); export "WORD$count=$word"; words="$words \"\$WORD$count\""; done`,
  'SHELL=/bin/sh script -qec "exec sudo $words <&7 >&8 2>&9" /dev/null 7<&0 8>&1 9>&2 </dev/null >/dev/null',
].join('; ')} ); `;

/**
 * Wraps a command so that any sudo in it, however deep, asks Nocturne for the password when it needs it.
 *
 * With no terminal and DISPLAY set, sudo runs `$SUDO_ASKPASS "$SUDO_PROMPT"`. Making that awk and a
 * program needs no file, so it works on a full or noexec disk. The helper reports the pid of its sudo on
 * the channel's stderr and reads the answer from the channel's stdin. It reaches both through /proc, at a shell that
 * holds them; the command gets /dev/null and stdout. A `cat` stands on each side, as dropbear's own pipes are root's.
 */
export function withAskpass(command: string, stdoutOnly = false): string {
  const helper = [
    String.raw`read -r _ _ _ sudo _ </proc/\$PPID/stat`,
    String.raw`echo ${REQUEST} \$sudo >/proc/$holder/fd/4`,
    // PAM counts a prompt that gets no answer as one more wrong password, so such a sudo is ended instead.
    String.raw`dd bs=${ANSWER_BYTES} count=1 </proc/$holder/fd/3 2>/dev/null | LC_ALL=C grep . || kill -9 \$sudo`,
  ];
  const holder = [
    'exec 3<&0 4>&1 </dev/null >&5 2>&5 5>&-',
    'read -r holder _ </proc/self/stat',
    `${ASKPASS_EXPORTS} ASKPASS="${helper.join('; ')}"`,
    `(exec 3<&- 4>&- 6>&-${stdoutOnly ? ' 2>/dev/null' : ''}; eval ${shellQuoted(command)})`,
    'echo $? >&6',
  ];
  const answers = '{ (exec cat <&3 2>/dev/null 3<&- 5>&- 6>&-) & }';
  const pipeline = `${answers} | { ${holder.join('; ')}; } | cat >&2`;
  return `exec 3<&0 5>&1; code=$({ ${pipeline}; } 6>&1); exit \${code:-1}`;
}

/** Answers the requests for the password that one command's sudos make. */
export class Askpass {
  /** Explains to the reader of the output why sudo failed. */
  private problem: string | undefined;
  private readonly askers = new Set<string>();
  private readonly finished = new AbortController();
  private turn: Promise<void> | undefined;
  private guard: LockoutGuard | undefined;
  private silence: NodeJS.Timeout | undefined;
  private recorded: Promise<unknown> | undefined;

  constructor(
    private readonly password: string,
    private readonly beginGuard: () => Promise<LockoutGuard>,
  ) {}

  get isFinished(): boolean {
    return this.finished.signal.aborted;
  }

  /** For `withAskpass`. What else comes on stderr is from the login shell's start-up files, and goes to `onNoise`. */
  serve(channel: ClientChannel, onNoise: (line: string) => void): void {
    createInterface({ input: channel.stderr }).on('line', async (line) => {
      const [noise, sudoPid] = line.split(`${REQUEST} `);
      if (noise) onNoise(noise);
      if (sudoPid === undefined) return;
      const password = await this.passwordFor(sudoPid);
      if (password === undefined) return void channel.end();
      const answer = Buffer.alloc(ANSWER_BYTES, '\n');
      answer.write(password);
      if (channel.writable) channel.write(answer);
    });
  }

  /** Returns nothing when this sudo may not have the password. */
  async passwordFor(sudoPid: string): Promise<string | undefined> {
    if (this.problem || this.isFinished) return undefined;
    // It gets no second try, as three would lock many accounts.
    if (this.askers.has(sudoPid)) {
      this.problem = 'sudo refused the stored password.';
      this.record('refused');
      return undefined;
    }
    this.askers.add(sudoPid);
    try {
      this.turn ??= this.awaitTurn();
      await this.turn;
      return this.password;
    } catch (error) {
      this.record('unknown');
      this.problem = `The password was not given to sudo. ${messageOf(error)}`;
      return undefined;
    }
  }

  explained(result: CommandResult): CommandResult {
    return this.problem ? { ...result, output: `${result.output}\n[${this.problem}]` } : result;
  }

  /** `completed` means that the command ran to its end, so sudo would have asked again after a wrong password. */
  async finish(completed: boolean): Promise<void> {
    this.finished.abort();
    await this.turn?.catch(() => {});
    if (!this.recorded) this.record(completed && !this.problem && this.silence ? 'accepted' : 'unknown');
    await this.recorded;
  }

  private async awaitTurn(): Promise<void> {
    this.guard = await this.beginGuard();
    await this.guard.awaitTurn(this.finished.signal);
    this.silence = setTimeout(() => this.record('accepted'), VERDICT_MS);
  }

  private record(verdict: LoginVerdict): void {
    clearTimeout(this.silence);
    this.recorded = Promise.all([this.recorded, this.guard?.end(verdict)]);
  }
}
