import DataLoader from 'dataloader';

/** Sends one read to the node. It gives undefined if the command fails, and throws if the node does not answer. */
export type Ask = (command: string) => Promise<string | undefined>;

const END = 'nocturne-snapshot-status';
/** An SSH request carries 32 KB. */
const COMMANDS_AT_ONCE = 100;

/** Joins the shell commands that are asked for in one turn of the event loop into one SSH request. */
export function inOneRequest(send: Ask): Ask {
  async function sendAll(commands: readonly string[]): Promise<(string | undefined)[]> {
    // The first command only marks the end of what the login's start-up files print.
    const script = ['true', ...commands]
      .map((command) => `{ ${command}; } 2>/dev/null; echo " ${END} $?"`)
      .join('\n');
    const pieces = ((await send(script)) ?? '').split(new RegExp(` ${END} (\\d+)(?:\\n|$)`)).slice(2);
    if (pieces.length !== 2 * commands.length + 1) throw new Error("The shell's answer was incomplete");
    return commands.map((_, index) => (pieces[2 * index + 1] === '0' ? pieces[2 * index] : undefined));
  }
  const loader = new DataLoader(sendAll, { batchScheduleFn: setImmediate, maxBatchSize: COMMANDS_AT_ONCE });
  return (command) => loader.load(command);
}

/**
 * Runs FRR's commands from the shell, all in one vtysh, because starting it costs more than all the rest of a
 * snapshot. If the shell cannot run vtysh, they are typed at the node's own command line.
 */
export function inOneVtysh(shell: Ask, typed: Ask): Ask {
  async function sendAll(commands: readonly string[]): Promise<(string | undefined)[]> {
    const output = await shell(
      `vtysh -n -E ${commands.map((command) => `-c '${command}'`).join(' ')} || true`,
    );
    const answers = (output ?? '').split(new RegExp(`^\\S+# (?:${commands.join('|')})\\n`, 'm')).slice(1);
    return answers.length === commands.length ? answers : Promise.all(commands.map(typed));
  }
  const loader = new DataLoader(sendAll);
  return (command) => loader.load(command);
}

export type Privilege = 'root' | 'sudo' | 'user';

const REMEMBER_MS = 3_600_000;
const MAY_RUN_EVERYTHING = /\((?:ALL|root)[^)]*\)(?: [A-Z]+:)* ALL$/m;
const known = new Map<string, { privilege: Privilege; until: number }>();

/** An account that may run only some commands with sudo is not tried, because each refusal raises an alarm. */
export async function privilegeOf(login: string, shell: Ask): Promise<Privilege> {
  const last = known.get(login);
  if (last && last.until > Date.now()) return last.privilege;
  let privilege: Privilege = 'root';
  if ((await shell('id -u'))?.trim() !== '0')
    privilege = MAY_RUN_EVERYTHING.test((await shell('sudo -l')) ?? '') ? 'sudo' : 'user';
  known.set(login, { privilege, until: Date.now() + REMEMBER_MS });
  return privilege;
}
