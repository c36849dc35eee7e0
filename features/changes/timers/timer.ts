import type { RollbackTimer } from '../../../core/platforms/types/cli';

/** The commands of a node's timer, as they are sent. */
export interface Timer extends Pick<RollbackTimer, 'status' | 'needs'> {
  minutes: number;
  /** Absent on platforms where applying the change starts the timer. */
  arm?: string;
  confirm: string;
  undo: string;
  /** The timer is Nocturne's own script, which runs the plan's rollback. An approval describes it in words. */
  onHost?: { beforeApply?: string; remove?: string };
}
