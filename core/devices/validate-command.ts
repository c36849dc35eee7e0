import { Refusal } from '../common/errors';
import type { Platform } from '../platforms';
import { shellCommandOf } from './linux-shell';
import { withAskpass } from './ssh/sudo';
import { parseCommand } from './terminal';

const MAX_EXEC_BYTES = 32_000;

/** Refuses a command that could not be sent. A node of unknown platform may take a terminal or an exec request. */
export function validateCommand(platform: Platform | null, command: string): void {
  const isExec = platform === 'linux' || shellCommandOf(platform, command) !== undefined;
  if (!isExec) parseCommand(command, { eightBits: true });
  if (isExec || platform === null) validateExec(command);
}

function validateExec(command: string): void {
  if (command.includes('\0')) throw new Refusal('invalid', 'A command cannot hold a NUL character');
  if (Buffer.byteLength(withAskpass(command)) > MAX_EXEC_BYTES) {
    throw new Refusal('too-large', 'The command is longer than the 32 KB that an SSH packet carries');
  }
}
