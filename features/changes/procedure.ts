import { definitionOf, isInteractive, type Platform } from '../../core/platforms';
import type { ChangeCommands } from '../../core/platforms/types/cli';
import { configuration } from '../inventory';
import { cleanUpScript, type FileEdit, guardScript, restoreScript, writeScript } from './files/scripts';
import type { Recipients } from './plan';
import { deviceTimerOf, withTimerValues } from './timers/device';
import { hostTimerFor, usesShell } from './timers/host';
import type { Timer } from './timers/timer';

export type Phase = 'arm' | 'apply' | 'confirm' | 'rollback' | 'save';

/**
 * Everything that may be sent to a node. The approval and the steps both use it, so what is sent is what was approved.
 */
export interface Procedure {
  apply: string;
  /** Empty if the plan has none. */
  rollback: string;
  timer?: Timer;
  /** Absent where there is no configuration to read, as on Linux. */
  snapshot?: (typeof configuration.commands)[Platform];
  saving: ChangeCommands['saving'];
  /** Removes the originals of edited files and the timer's folder, once nothing can be rolled back any more. */
  cleanUp?: string;
}

/** An approval shows `files` as diffs, and a playbook's covers many changes. So it gives neither them nor `changeId`. */
export function procedureFor(recipients: Recipients, files: FileEdit[] = [], changeId?: number): Procedure {
  const { platform, plan } = recipients;
  const name = `nocturne-${changeId ?? 'ID'}`;
  if (!isInteractive(platform)) {
    const rollback = shellScript([...files.map(restoreScript), ...plan.rollback]);
    const timer = hostTimerFor(recipients, name, rollback, files);
    return {
      apply: shellScript([...files.map(guardScript), ...files.map(writeScript), ...plan.commands]),
      rollback,
      timer,
      saving: 'not-needed',
      cleanUp: shellScript([timer?.onHost?.remove ?? [], files.map(cleanUpScript)].flat()) || undefined,
    };
  }

  const { changing } = definitionOf(platform).cli;
  const timer = deviceTimerOf(platform, plan);
  const wrapped = (lines: string[]): string =>
    [...changing.enter, ...lines, ...(timer?.instead?.leave ?? changing.leave)].join('\n');
  const fromShell = usesShell(recipients) ? changing.fromShell : undefined;
  const rollback = plan.rollback.length > 0 ? wrapped(plan.rollback) : '';
  const plain = {
    apply: wrapped(plan.commands),
    rollback,
    snapshot: configuration.commands[platform],
    saving: (fromShell ?? changing).saving,
  };
  if (fromShell) return { ...plain, timer: hostTimerFor(recipients, name, rollback, [], fromShell.cli) };
  const minutes = plan.timerMinutes;
  if (!timer || minutes === null) return plain;

  const text = (lines: string[]): string => withTimerValues(lines.join('\n'), name, minutes);
  const isCommit = timer.startsWith === 'commit';
  return {
    ...plain,
    apply: isCommit
      ? [text(timer.instead?.enter ?? changing.enter), ...plan.commands, text(timer.start)].join('\n')
      : plain.apply,
    timer: {
      minutes,
      arm: isCommit ? undefined : text(timer.start),
      confirm: text(timer.confirm),
      undo: text(timer.undo),
      status: timer.status,
      needs: timer.needs,
    },
  };
}

/** Without `set -e`, a shell continues after a failed line and reports only the last line's status. */
function shellScript(lines: string[]): string {
  return (lines.length > 1 ? ['set -e', ...lines] : lines).join('\n');
}
