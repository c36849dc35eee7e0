import type { AnyAuthMethod, AuthenticationType, Prompt } from 'ssh2';
import { Refusal } from '../../common/errors';
import { shorten } from '../../common/text';
import { LoginRefused } from '../errors';
import { loginName } from '../login-name';
import type { SshRoute } from '../routes';
import type { Secrets } from './secrets';

const PASSWORD = /password|passwort|mot de passe|contraseña|senha|пароль|密码|パスワード/i;
const OTHER_SECRET = /\b(token|otp|totp|one[- ]time|verification|passcode|code|pin|new|old|current)\b/i;

export function asksForPassword({ prompt }: Pick<Prompt, 'prompt'>): boolean {
  // A notice may come before the prompt, and `user@host` may hold any word.
  const lastLine = prompt.trim().split('\n').at(-1) ?? '';
  const words = lastLine.split(/\s/).filter((word) => !word.includes('@'));
  return PASSWORD.test(lastLine) && !OTHER_SECRET.test(words.join(' '));
}

/** Chooses the steps of one login. The key is offered once and the password is sent once, by any method. */
export class Authentication {
  private readonly tried = new Set<AuthenticationType>();
  private passwordSent = false;

  constructor(
    private readonly route: SshRoute,
    private readonly secrets: Secrets,
    private readonly fail: (refusal: Refusal) => void,
  ) {}

  /** The method to try next, out of those that the server offers. With none left, the login fails. */
  next(offered: AuthenticationType[] | null, partlyAccepted: boolean | null): AnyAuthMethod | undefined {
    const { username } = this;
    // `none` costs no attempt, and makes the server list its methods.
    if (offered === null) return { type: 'none', username };

    const method = this.methods().find(({ type }) => offered.includes(type) && !this.tried.has(type));
    if (method) {
      this.tried.add(method.type);
      if (method.type === 'password') this.passwordSent = true;
      return method;
    }
    if (partlyAccepted) this.refuse(`it also wants ${offered.join(' or ')}, a second factor`);
    else if (this.tried.size > 0) this.refuse(`wrong user name or ${this.passwordSent ? 'password' : 'key'}`);
    else this.refuse(`it accepts only ${offered.join(', ')}, and the credential has nothing for that`);
    return undefined;
  }

  /** Some devices hang up on a wrong password instead of saying no. */
  hungUp(): void {
    if (this.passwordSent) this.refuse('it closed the connection after the password was sent');
  }

  refuse(reason: string): void {
    const message = `${this.route.name} refused the login of ${this.route.credential.username}: ${reason}`;
    this.fail(this.tried.size > 0 ? new LoginRefused(message) : new Refusal('unavailable', message));
  }

  /** A suffix that is meant for the device would be an unknown user to its console server. */
  private get username(): string {
    const { platform, consoleServer, credential } = this.route;
    return consoleServer ? credential.username : loginName(platform, credential.username);
  }

  private methods(): AnyAuthMethod[] {
    const { username } = this;
    const { key, password } = this.secrets;
    const byKey: AnyAuthMethod[] = key ? [{ type: 'publickey', username, key }] : [];
    if (password === undefined || this.passwordSent) return byKey;
    return [
      ...byKey,
      { type: 'password', username, password },
      {
        type: 'keyboard-interactive',
        username,
        prompt: (_name, _instructions, _language, prompts, finish) => {
          if (this.mayAnswer(prompts)) finish([password]);
        },
      },
    ];
  }

  private mayAnswer(prompts: Prompt[]): boolean {
    const unknown = prompts.find((prompt, index) => index > 0 || !asksForPassword(prompt));
    if (unknown) {
      this.refuse(
        `it asks ${JSON.stringify(shorten(unknown.prompt.trim(), 80))}, which Nocturne cannot answer`,
      );
      return false;
    }
    if (this.passwordSent) {
      this.refuse('wrong user name or password');
      return false;
    }
    this.passwordSent = true;
    return true;
  }
}
