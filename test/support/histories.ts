import type { Client } from '@temporalio/client';
import { eventually } from './eventually';

/** Every string in a workflow's history, with payloads decoded, as the Temporal UI would show them. */
export async function historyText(temporal: Client, workflowId: string) {
  const texts: string[] = [];
  const walk = (value: unknown): void => {
    if (typeof value === 'string') texts.push(value);
    else if (value instanceof Uint8Array) texts.push(Buffer.from(value).toString());
    else if (value && typeof value === 'object') Object.values(value).forEach(walk);
  };
  walk(await temporal.workflow.getHandle(workflowId).fetchHistory());
  return texts.join('\n');
}

/** Waits until a workflow's latest execution has closed, and returns Temporal's name for how it did. */
export async function closedAs(temporal: Client, workflowId: string) {
  return eventually(async () => {
    const { status, closeTime } = await temporal.workflow.getHandle(workflowId).describe();
    return closeTime && status.name;
  });
}
