import { createInterface } from 'node:readline';
import type { ClientChannel } from 'ssh2';

const REQUEST = 'nocturne-askpass';
/** Answers have one size, so that two sudos in a pipeline each read exactly one, and `ps` shows no length. */
const ANSWER_BYTES = 1024;

export function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function mentionsSudo(command: string): boolean {
  return /\bsudo\b/.test(command);
}

/**
 * Wraps a command so that any sudo in it, however deep, asks Nocturne for the password when it needs it.
 *
 * With no terminal and DISPLAY set, sudo runs `$SUDO_ASKPASS "$SUDO_PROMPT"`. Making that awk and a
 * program needs no file, so it works on a full or noexec disk. The helper reports the pid of its sudo on
 * the channel's stderr and reads the answer from the channel's stdin. Only the outer shell holds those
 * two; the command gets /dev/null and stdout.
 */
export function withAskpass(command: string): string {
  const helper = [
    String.raw`read -r _ _ _ sudo _ </proc/\$PPID/stat`,
    String.raw`echo ${REQUEST} \$sudo >/proc/$$/fd/4`,
    `dd bs=${ANSWER_BYTES} count=1 </proc/$$/fd/3 2>/dev/null`,
  ];
  return [
    'exec 3<&0 4>&2 </dev/null 2>&1',
    `export DISPLAY= SUDO_ASKPASS="$(command -v awk)" SUDO_PROMPT='BEGIN{system(ENVIRON["ASKPASS"])}'`,
    `export ASKPASS="${helper.join('; ')}"`,
    `(exec 3<&- 4>&-; eval ${quoted(command)})`,
    'exit $?',
  ].join('; ');
}

interface PasswordKeeper {
  /** Gives nothing when the password must be withheld. */
  getPassword(): Promise<string | undefined>;
  recordRefusal(): Promise<void>;
}

/** Answers the requests of a command that `withAskpass` wrapped. */
export class Askpass {
  /** `refused`: a sudo asked twice. It gets no second try, as three would lock many accounts. */
  outcome: 'refused' | 'withheld' | undefined;
  /** Settles once a refusal is on record. */
  recorded: Promise<void> | undefined;
  private readonly askers = new Set<string>();

  constructor(private readonly keeper: PasswordKeeper) {}

  /** What else comes on stderr is from the login shell's start-up files, and goes to `onNoise`. */
  serve(channel: ClientChannel, onNoise: (line: string) => void): void {
    createInterface({ input: channel.stderr }).on('line', (line) => {
      const [noise, sudoPid] = line.split(`${REQUEST} `);
      if (noise) onNoise(noise);
      if (sudoPid !== undefined) this.answer(channel, sudoPid).catch(() => channel.end());
    });
  }

  private async answer(channel: ClientChannel, sudoPid: string): Promise<void> {
    if (this.askers.has(sudoPid) && !this.outcome) {
      this.outcome = 'refused';
      this.recorded = this.keeper.recordRefusal();
    }
    this.askers.add(sudoPid);
    const password = this.outcome ? undefined : await this.keeper.getPassword();
    if (password === undefined) {
      this.outcome ??= 'withheld';
      channel.end();
    } else if (channel.writable) {
      const answer = Buffer.alloc(ANSWER_BYTES, '\n');
      answer.write(password);
      channel.write(answer);
    }
  }
}
