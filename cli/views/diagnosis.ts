import type { ReplyOf } from '../../client';
import { pluralize } from '../../core/common/text';

export const STORED = ['--stored', 'use stored snapshots, and send nothing to the nodes'] as const;

export function describeCoverage({
  checked,
  stale,
  unseen,
}: Pick<ReplyOf<'check-path'>, 'checked' | 'stale' | 'unseen'>): string {
  return [
    `Checked ${pluralize(checked, 'node')}.`,
    ...(stale.length > 0 ? [`Older snapshots were used for ${stale.join(', ')}.`] : []),
    ...(unseen.length > 0 ? [`There is no snapshot of ${unseen.join(', ')}.`] : []),
  ].join(' ');
}
