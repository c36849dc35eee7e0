import type { AssistantFunction, RunKind } from '../../engine/gate/operation';

/** Items in a page. */
export const LIMIT = 20;

export const activityRead = { right: 'use-assistant', effect: 'read' } satisfies Partial<AssistantFunction>;

/** An external assistant has no session here, and sees only the approvals of its own calls. */
export const OWN_RUNS: RunKind[] = ['task', 'operator', 'chat'];
