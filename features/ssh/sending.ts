import { z } from 'zod';
import { CommandInterrupted, type RunOptions } from '../../core/devices';
import { defineSetting, readSetting } from '../../core/store/settings';
import { describeResult, writeCommand } from '../../engine/gate/commands';
import {
  type CallContext,
  type Claim,
  Failed,
  type SendResult,
  type Target,
} from '../../engine/gate/operation';

export const timeoutSeconds = z.int().min(1).max(3600).describe('For a read. A change has no timeout');

const commandTimeout = defineSetting({
  name: 'SSH.CommandTimeout',
  description: 'Seconds that a read may take, unless its call asks for longer. A write has no timeout',
  schema: timeoutSeconds,
  default: 120,
});

interface Bounds {
  timeoutSeconds?: number;
  maxBytes?: number;
  /** Gets the output of each read before it is redacted. */
  onRead?(target: Target, command: string, output: string): Promise<void>;
  /** Once it aborts, a write that is still logging in is not sent. A write that was sent goes on. */
  halted?: AbortSignal;
}

export type Send = (target: Target, text: string) => Promise<SendResult>;

/** Returns the function that sends a command to a node, through the gate. */
export async function commandSender(context: CallContext, bounds: Bounds): Promise<Send> {
  const timeoutMs = 1000 * (bounds.timeoutSeconds ?? (await readSetting(context.db, commandTimeout)));
  const { maxBytes } = bounds;
  const reading: Partial<RunOptions> = { timeoutMs, maxBytes, routes: new Map() };
  return (target, text) =>
    context.send(target, async (claim, signal) => {
      if (claim) {
        const unlessHalted: Claim = async (job) => {
          bounds.halted?.throwIfAborted();
          return claim(job);
        };
        return writeCommand(context, target, text, { claim: unlessHalted, signal, maxBytes });
      }
      try {
        const result = await context.devices.run(target.id, text, { ...reading, signal });
        await bounds.onRead?.(target, text, result.output);
        return describeResult(result);
      } catch (error) {
        if (!(error instanceof CommandInterrupted && isAnswer(error))) throw error;
        return {
          ok: false,
          text: `${error.output.trimEnd() || '(no output)'}\n[Incomplete. ${error.message}]`,
        };
      }
    });
}

/** A read's exit status is part of its answer: `systemctl status` gives 3 for a stopped unit, and `pgrep` 1 for no match. */
export function resultOf({ assessment }: CallContext, { ok, text, exitCode }: SendResult): string | Failed {
  return ok || (assessment.effect === 'read' && exitCode !== undefined) ? text : new Failed(text);
}

/** Whether to return an interrupted read to the model and not retry it. A slow command would only time out again. */
function isAnswer({ kind, output }: CommandInterrupted): boolean {
  return kind === 'timeout' || (kind === 'lost' && output !== '');
}
