import type { Platform } from '../platforms';
import { CommandInterrupted } from './errors';
import { hideSecretOutput } from './policy';
import type { CommandResult, JobOptions, SendOptions } from './session';

/** How the caller follows a write once it has been sent. */
export type WriteHooks = Pick<SendOptions, 'betweenLines' | 'onStart'> & Pick<JobOptions, 'onResult'>;

/** All command output leaves this folder through this filter, which hides output that is only a secret. */
export class OutputFilter {
  constructor(
    private readonly platform: Platform,
    private readonly command: string,
  ) {}

  result(result: CommandResult): CommandResult {
    return { ...result, output: this.hide(result.output) };
  }

  async outcome(running: Promise<CommandResult>): Promise<CommandResult> {
    try {
      return this.result(await running);
    } catch (error) {
      if (!(error instanceof CommandInterrupted)) throw error;
      throw new CommandInterrupted(error.kind, error.message, this.hide(error.output));
    }
  }

  hooks({ betweenLines, onStart, onResult }: WriteHooks): WriteHooks {
    return {
      betweenLines,
      onStart: (outputSoFar) => onStart?.(() => this.hide(outputSoFar())),
      onResult: async (result) => onResult?.(this.result(result)),
    };
  }

  private hide(output: string): string {
    return hideSecretOutput(this.platform, this.command, output);
  }
}
