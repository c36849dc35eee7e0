import { run } from './processes';

/** How to run a program that refuses root. */
export interface Account {
  /** Who must own the program's files. Absent when that is the present user. */
  owner?: { uid: number; gid: number };
  command(program: string, ...args: string[]): [string, ...string[]];
}

const NOBODY = 65_534;

/**
 * As root, the data folder and the programs may be under a folder of mode 700, such as /root. Instead of
 * opening that folder to everyone, Postgres runs with another uid and the one capability that lets it pass
 * through.
 */
export async function unprivilegedAccount(): Promise<Account> {
  if (process.getuid?.() !== 0) return { command: (program, ...args) => [program, ...args] };

  const [uid, gid] = await Promise.all([postgresId('-u'), postgresId('-g')]);
  const candidates = [
    withCapability({ uid, gid }, 'dac_read_search'),
    // Containers usually lack the narrower capability.
    withCapability({ uid, gid }, 'dac_override'),
    inUserNamespace(),
  ];
  for (const account of candidates) {
    const [program, ...args] = account.command('true');
    if (await run(program, args).catch(() => undefined)) return account;
  }
  throw new Error(
    'Postgres refuses to run as root, and neither setpriv nor unshare (from util-linux) works here. ' +
      'Run Nocturne as an ordinary user, or set DATABASE_URL.',
  );
}

function postgresId(flag: '-u' | '-g'): Promise<number> {
  return run('id', [flag, 'postgres']).then(
    ({ stdout }) => Number(stdout),
    () => NOBODY,
  );
}

function withCapability(owner: { uid: number; gid: number }, capability: string): Account {
  const flags = [
    `--reuid=${owner.uid}`,
    `--regid=${owner.gid}`,
    '--clear-groups',
    `--inh-caps=+${capability}`,
    `--ambient-caps=+${capability}`,
    // Without this, access(2) ignores the capability, and Postgres cannot find its own program.
    '--securebits=+no_setuid_fixup',
  ];
  return { owner, command: (...command) => ['setpriv', ...flags, ...command] };
}

function inUserNamespace(): Account {
  return {
    owner: { uid: 0, gid: 0 },
    command: (...command) => ['unshare', `--map-user=${NOBODY}`, `--map-group=${NOBODY}`, ...command],
  };
}
