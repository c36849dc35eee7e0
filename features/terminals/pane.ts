import type { ClientChannel } from 'ssh2';
import { Refusal } from '../../core/common/errors';
import type { Size } from '../../core/devices/ssh/shell';
import type { Platform } from '../../core/platforms';
import { Mirror } from './mirror';
import { Position } from './position';
import { SecretOutput } from './secret-output';
import { TypedAhead } from './typed-ahead';

/** The limit on input that the node has not read yet. */
const MAX_UNSENT_BYTES = 1024 * 1024;

/** The pty and its tracked state. All input and output passes through here. */
export class Pane {
  readonly mirror: Mirror;
  readonly position: Position;
  readonly typedAhead: TypedAhead;
  readonly secretOutput: SecretOutput;
  /** The person has pressed a key since the assistant began its last line. */
  isInterrupted = false;
  private activeAt = performance.now();
  /** The user's keys are held here from the assistant's first character until its Enter. */
  private heldKeys: Buffer[] | undefined;

  constructor(
    private readonly channel: ClientChannel,
    readonly platform: Platform | null,
    size: Size,
    private readonly onActivity: () => void,
  ) {
    this.mirror = new Mirror(size);
    this.position = new Position(this.mirror, platform);
    this.typedAhead = new TypedAhead(this.mirror);
    this.secretOutput = new SecretOutput(this.mirror, platform, () => this.position.home?.prompt);
  }

  get quietMs(): number {
    return performance.now() - this.activeAt;
  }

  async draw(bytes: Buffer): Promise<void> {
    this.activeAt = performance.now();
    await this.mirror.write(bytes);
    this.position.drawn();
    this.typedAhead.drawn(this.position.showsPrompt);
    this.secretOutput.drawn();
    this.onActivity();
  }

  /** Hides the secrets that are known only from what was typed, and that no pattern could find. */
  hideSecrets(text: string): string {
    return this.secretOutput.hide(text.split('\n').map((line) => this.typedAhead.hide(line))).join('\n');
  }

  resize(size: Size): void {
    this.mirror.resize(size);
    this.channel.setWindow(size.rows, size.cols, 0, 0);
  }

  press(keys: Buffer): void {
    const held = this.heldKeys?.reduce((sum, { length }) => sum + length, 0) ?? 0;
    if (held + this.channel.writableLength + keys.length > MAX_UNSENT_BYTES) {
      throw new Refusal('too-large', 'Over 1 MiB of keys was waiting for the node to read it');
    }
    this.isInterrupted = true;
    if (this.heldKeys) this.heldKeys.push(keys);
    else this.send(keys);
  }

  /** Lets `work` type without any of the user's keys in between. The user's keys are sent afterwards. */
  async alone<Result>(work: (type: (keys: string) => void) => Promise<Result>): Promise<Result> {
    const held: Buffer[] = [];
    this.heldKeys = held;
    this.isInterrupted = false;
    try {
      return await work((keys) => this.send(Buffer.from(keys)));
    } finally {
      this.heldKeys = undefined;
      for (const keys of held) this.send(keys);
    }
  }

  private send(keys: Buffer): void {
    this.activeAt = performance.now();
    this.position.pressed(keys.toString());
    this.typedAhead.pressed(keys.toString());
    if (this.channel.writable) this.channel.write(keys);
    this.onActivity();
  }
}
