export interface Port {
  up: boolean;
  description: string;
}

export interface Config {
  hostname: string;
  interfaces: Record<string, Port>;
  ntpServers: string[];
  bgpNeighbor: { address: string; remoteAs: number; shutdown: boolean };
  /** New logins are turned away. Open sessions go on, as on a real device. */
  sshOff?: true;
}

export interface DeviceState {
  /** What is in effect. */
  running: Config;
  saved: Config;
  /** Uncommitted configuration that every session shares (JunOS). */
  candidate?: Config;
  /** The rollback timer, while it runs (IOS, JunOS, EOS, VRP). */
  timer?: { name?: string; minutes: number; restores: Config; clock: NodeJS.Timeout; fire(): void };
  /** What was in effect before the last commit (JunOS). */
  previous?: Config;
  /** Configuration sessions that were committed, whose names cannot be used again (EOS). */
  usedSessions?: string[];
  log: string[];
  files: string[];
  reloads: number;
}

/** What LLDP hears on one port. */
export interface Neighbour {
  localPort: string;
  name: string;
  port: string;
}

export interface DeviceOptions {
  hostname: string;
  username?: string;
  /** With it, IOS, NX-OS, EOS and FRR sessions start unprivileged. */
  enablePassword?: string;
  /** The account may not turn paging off. */
  pagingLocked?: boolean;
  /** Before each reply. */
  delayMs?: number;
  banner?: string;
  ntpServer?: string;
  /** Shown by IOS, EOS and JunOS. */
  neighbours?: Neighbour[];
  /** How long a minute of the rollback timer lasts. */
  minuteMs?: number;
  /** IOS has no archive path, and so no rollback timer. */
  noArchive?: boolean;
  /** The interface through which it is reached. While that is down, sessions drop and none begins. */
  reachedThrough?: string;
  /** Behind a console server: silent until Enter, and one session that outlives connections. */
  console?: { password?: string };
}

type Mode = 'user' | 'exec' | 'config';

export interface Session {
  readonly state: DeviceState;
  readonly options: DeviceOptions;
  mode: Mode;
  /** The interface, protocol or menu that is being configured. */
  context: string;
  paging: boolean;
  commandCount: number;
  /** Uncommitted configuration that belongs to this session (VRP, EOS). */
  candidate?: Config;
  /** The name of its configuration session (EOS). */
  named?: string;
  /** It holds the configuration lock, and its uncommitted changes go with it (JunOS). */
  exclusive?: boolean;
  ended: boolean;
}

export interface Question {
  asks: string;
  input: 'line' | 'secret' | 'key';
  /** Enter alone is the empty text. */
  answered(text: string): Response;
}

export type Response = string | Question | undefined;

export interface Command {
  /** Keywords, which may be abbreviated. `<x>` takes a word, `key=<x>` a value, `<x...>` the rest. */
  syntax: string;
  /** Where it is known. Everywhere unless given. */
  when?: (session: Session) => boolean;
  run(session: Session, ...values: string[]): Response;
}

export interface Dialect {
  interfaces: string[];
  greeting: string;
  prompt(session: Session): string;
  pager: { text: string; erase: string };
  /** What follows the echo when Enter is pressed. A line break unless given. */
  afterEcho?(prompt: string, line: string): string;
  /** Its words for the output filters. */
  filters: Record<string, 'include' | 'exclude' | 'begin' | 'no-more'>;
  invalid(caret: string, word: string): string;
  /** The reply to an abbreviation that fits several commands, or to half a command. `invalid` unless given. */
  ambiguous?: string;
  incomplete?: string;
  hasEnable?: boolean;
  /** Rewrites a line to the form that `commands` use. */
  expand?(line: string, session: Session): string;
  logLine(subject: 'link' | 'bgp', name: string, up: boolean): string;
  commands: Command[];
}
