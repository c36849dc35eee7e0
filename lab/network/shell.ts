import { interpret } from './interpret';
import type { Config, DeviceOptions, DeviceState, Dialect, Question, Response, Session } from './types';

const PAGE_LINES = 23;
const CTRL_C = '\x03';

/** One session's line editor, pager and questions. Keys go in one at a time; text comes out. */
export class Shell {
  readonly session: Session;
  private typed = '';
  private lastKey = '';
  private question: Question | undefined;
  private unread: string[] = [];
  private asleep: boolean;
  /** The login question, until it has been passed. */
  private locked: Question | undefined;

  constructor(
    private readonly dialect: Dialect,
    state: DeviceState,
    options: DeviceOptions,
    private readonly received: string[],
  ) {
    const mode = dialect.hasEnable && options.enablePassword !== undefined ? 'user' : 'exec';
    this.session = { state, options, mode, context: '', paging: true, commandCount: 1, ended: false };
    this.asleep = options.console !== undefined;
  }

  greet(): string {
    return this.respond(this.greeting());
  }

  press(key: string): string {
    const secondHalfOfEnter = key === '\n' && this.lastKey === '\r';
    this.lastKey = key;
    if (secondHalfOfEnter) return '';
    const isEnter = key === '\r' || key === '\n';
    if (this.asleep) return isEnter ? this.wake() : '';
    if (this.unread.length > 0) return this.turnPage(isEnter ? '\n' : key);
    if (key === CTRL_C) return this.cancel();
    if (isEnter) return this.submit();
    this.typed += key;
    if (this.question?.input === 'key') return key + this.submit();
    return this.question?.input === 'secret' ? '' : key;
  }

  private greeting(): string {
    return [this.session.options.banner, this.dialect.greeting].filter(Boolean).join('\n');
  }

  private wake(): string {
    this.asleep = false;
    const { console: port, username = 'admin' } = this.session.options;
    if (port?.password === undefined) return `\r\n${this.greet()}`;
    const login: Question = {
      asks: 'Username: ',
      input: 'line',
      answered: (name) => ({
        asks: 'Password: ',
        input: 'secret',
        answered: (password) => {
          if (name !== username || password !== port.password) return login;
          this.locked = undefined;
          return this.greeting();
        },
      }),
    };
    this.locked = login;
    return `\r\n${this.respond(login)}`;
  }

  private cancel(): string {
    this.typed = '';
    return `^C\r\n${this.respond(this.locked)}`;
  }

  private submit(): string {
    const { dialect, session, question, typed } = this;
    this.typed = '';
    if (question?.input !== 'secret') this.received.push(typed);
    if (question) return `\r\n${this.respond(question.answered(typed))}`;

    const lineEnd = dialect.afterEcho?.(dialect.prompt(session), typed) ?? '\r\n';
    const before = structuredClone(session.state.running);
    const { response, unpaged } = interpret(dialect, session, typed);
    if (typed.trim() !== '') session.commandCount++;
    this.logChanges(before, session.state.running);
    return lineEnd + this.respond(response, unpaged);
  }

  private logChanges(before: Config, after: Config): void {
    const { log } = this.session.state;
    for (const [name, { up }] of Object.entries(after.interfaces)) {
      if (up !== before.interfaces[name]?.up) log.push(this.dialect.logLine('link', name, up));
    }
    const { address, shutdown } = after.bgpNeighbor;
    if (shutdown !== before.bgpNeighbor.shutdown) log.push(this.dialect.logLine('bgp', address, !shutdown));
  }

  private respond(response: Response, unpaged = false): string {
    this.question = typeof response === 'object' ? response : undefined;
    if (typeof response === 'object') return response.asks.replace(/\n/g, '\r\n');
    if (this.session.ended) return '';
    this.unread = response ? response.split('\n') : [];
    return this.print(this.session.paging && !unpaged ? PAGE_LINES : this.unread.length);
  }

  private turnPage(key: string): string {
    if (key !== ' ' && key !== '\n') this.unread = [];
    return this.dialect.pager.erase + this.print(key === ' ' ? PAGE_LINES : 1);
  }

  private print(count: number): string {
    const page = this.unread.splice(0, count).map((row) => `${row}\r\n`);
    const footer = this.unread.length > 0 ? this.dialect.pager.text : this.dialect.prompt(this.session);
    return page.join('') + footer.replace(/\n/g, '\r\n');
  }
}
