import { definitionOf, isInteractive, type Platform } from '../../core/platforms';
import type { ChangeCommands, RollbackTimer } from '../../core/platforms/types/cli';
import { configuration } from '../inventory';
import { cleanUpScript, type FileEdit, guardScript, restoreScript, writeScript } from './files/scripts';
import type { ChangePlan } from './plan';

export type Phase = 'arm' | 'apply' | 'confirm' | 'rollback' | 'save';

/**
 * Everything that may be sent to a node. The approval and the steps both use it, so what is sent is what was approved.
 */
export interface Procedure {
  apply: string;
  /** Empty if the plan has none. */
  rollback: string;
  timer?: Pick<RollbackTimer, 'status' | 'needs'> & {
    minutes: number;
    /** Absent on platforms where applying the change starts the timer. */
    arm?: string;
    confirm: string;
    undo: string;
  };
  /** Absent where there is no configuration to read, as on Linux. */
  snapshot?: (typeof configuration.commands)[Platform];
  saving: ChangeCommands['saving'];
  /** Removes the originals of edited files, once nothing can be rolled back any more. */
  cleanUp?: string;
}

/** An approval shows `files` as diffs, so it leaves them out here. */
export function procedureFor(platform: Platform, plan: ChangePlan, files: FileEdit[] = []): Procedure {
  if (!isInteractive(platform)) {
    return {
      apply: shellScript([...files.map(guardScript), ...files.map(writeScript), ...plan.commands]),
      rollback: shellScript([...files.map(restoreScript), ...plan.rollback]),
      saving: 'not-needed',
      cleanUp: shellScript(files.map(cleanUpScript)) || undefined,
    };
  }

  const { enter, leave, timer, saving } = definitionOf(platform).cli.changing;
  const wrapped = (lines: string[], ending = leave): string => [...enter, ...lines, ...ending].join('\n');
  const untimed = {
    apply: wrapped(plan.commands),
    rollback: plan.rollback.length > 0 ? wrapped(plan.rollback) : '',
    snapshot: configuration.commands[platform],
    saving,
  };
  const minutes = plan.timerMinutes;
  if (!timer || minutes === null) return untimed;

  const start = timer.start.map((line) => line.replace('{minutes}', String(minutes)));
  const isCommit = timer.startsWith === 'commit';
  return {
    ...untimed,
    apply: isCommit ? wrapped(plan.commands, start) : untimed.apply,
    timer: {
      minutes,
      arm: isCommit ? undefined : start.join('\n'),
      confirm: timer.confirm.join('\n'),
      undo: timer.undo.join('\n'),
      status: timer.status,
      needs: timer.needs,
    },
  };
}

/** Without `set -e`, a shell continues after a failed line and reports only the last line's status. */
function shellScript(lines: string[]): string {
  return (lines.length > 1 ? ['set -e', ...lines] : lines).join('\n');
}
