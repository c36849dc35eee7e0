import type { UseQueryResult } from '@tanstack/react-query';
import { useState } from 'react';
import { useEvents } from './events';
import { useApi } from './queries';
import type { EventOf, Run, RunDetail, Step } from './types';

interface Heard {
  runId: number;
  summary?: Run;
  steps: Record<number, Step>;
  draft?: { position: number; text: string };
}

function hear(heard: Heard, { event, data }: EventOf<'follow-run'>): Heard {
  if (event === 'step') return { ...heard, steps: { ...heard.steps, [data.position]: data } };
  if (event === 'text') {
    const kept = heard.draft?.text.slice(0, data.offset) ?? '';
    return { ...heard, draft: { position: data.position, text: kept + data.text } };
  }
  return { ...heard, summary: data };
}

export interface FollowedRun {
  /** For its loading and error states. */
  query: UseQueryResult<RunDetail>;
  run: RunDetail | undefined;
  /** The reply that is being written. */
  draft: string;
}

/** A run with its transcript, followed live until it ends. */
export function useRun(runId: number): FollowedRun {
  const query = useApi('get-run', { id: runId }, { live: [] });
  const nothing: Heard = { runId, steps: {} };
  const [latest, setLatest] = useState(nothing);
  const ofThisRun = (heard: Heard): Heard => (heard.runId === runId ? heard : nothing);
  const { summary, steps, draft } = ofThisRun(latest);

  const stored = query.data;
  const following = stored && !stored.endedAt && !summary?.endedAt;
  useEvents('follow-run', following ? { id: runId } : undefined, (event) =>
    setLatest((heard) => hear(ofThisRun(heard), event)),
  );
  if (!stored || stored.endedAt) return { query, run: stored, draft: '' };

  const byPosition = { ...Object.fromEntries(stored.steps.map((step) => [step.position, step])), ...steps };
  return {
    query,
    run: { ...stored, ...summary, steps: Object.values(byPosition) },
    draft: following && draft && !(draft.position in byPosition) ? draft.text : '',
  };
}
