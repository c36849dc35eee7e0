import type { Client } from '@temporalio/client';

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
