// Workflow code imports this file, so it stays pure.
import type { WorkflowAddress } from './names';

const CONSOLE_PAGES: Record<string, string | undefined> = {
  run: '/runs',
  task: '/tasks',
  operator: '/operators',
  approval: '/approvals',
  chat: '/assistant',
  change: '/changes',
  playbook: '/playbooks',
};

/** Markdown for the Temporal UI. The link needs no host, because the console and that UI share one. */
export function summaryOf({ workflow, subjectId }: WorkflowAddress): string | undefined {
  const page = CONSOLE_PAGES[workflow];
  return page && `[Open ${workflow} ${subjectId} in Nocturne](${page}/${subjectId})`;
}
