import type { Observation } from '../../engine/operators/observations';

export function describeSeverity({
  severity,
  peakSeverity,
  recoveredAt,
}: Pick<Observation, 'severity' | 'peakSeverity'> & { recoveredAt: unknown }): string {
  const now = recoveredAt ? 'recovered' : severity;
  return peakSeverity === severity ? now : `${now}, was ${peakSeverity}`;
}
