export interface Port {
  up: boolean;
  description: string;
}

export interface Config {
  hostname: string;
  interfaces: Record<string, Port>;
  ntpServers: string[];
  bgpNeighbor: { address: string; remoteAs: number; shutdown: boolean };
}

export interface DeviceState {
  /** What is in effect. */
  running: Config;
  saved: Config;
  /** Uncommitted configuration that every session shares (JunOS). */
  candidate?: Config;
  log: string[];
  files: string[];
  reloads: number;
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
  /** Behind a console server: silent until Enter, and one session that outlives connections. */
  console?: { password?: string };
}

export type Mode = 'user' | 'exec' | 'config';

export interface Session {
  readonly state: DeviceState;
  readonly options: DeviceOptions;
  mode: Mode;
  /** The interface, protocol or menu that is being configured. */
  context: string;
  paging: boolean;
  commandCount: number;
  /** Uncommitted configuration that belongs to this session (VRP). */
  candidate?: Config;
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
