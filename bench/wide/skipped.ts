import type { RouteKey } from './openapi';

/** The routes and console pages that are not timed here, grouped by the reason. */
export const SKIPPED: Record<string, (RouteKey | `/${string}`)[]> = {
  'It needs SFTP, SNMP or a terminal, which the lab does not have; `metrics` and `terminals` time some': [
    'read-file',
    'read-file-part',
    'read-change-files',
    'list-files',
    'get-file-info',
    'search-files',
    'execute-agent-tool',
    'snmp-read',
    'snmp-walk',
    'open-terminal',
    '/objects/:id/terminal',
  ],
  'It waits for an outside system': [
    'lookup-asn',
    'resolve-name',
    'lookup-whois',
    'test-channel',
    'check-provider',
    'sync-source',
    'test-source',
    'set-sso',
    'remove-sso',
    'begin-sso',
    'finish-sso',
    'set-slack',
    'remove-slack',
    'unlink-slack',
    'create-slack-code',
    'create-mcp-server',
    'refresh-mcp-server',
    'get-mcp-server',
    'mark-mcp-tool',
    'update-mcp-server',
    'delete-mcp-server',
    'open-workflow',
  ],
  'It starts, steers or follows a run or a model call; `latency`, `steps`, `scripts` and `scale` time that': [
    'send-message',
    'nxai-send-message',
    'nxai-answer-question',
    'propose-chat-task',
    'promote-chat',
    'suggest-value',
    'approve-call',
    'reject-call',
    'approve-calls',
    'answer-question',
    'run-task',
    'run-operator',
    'request-playbook',
    'suspend-playbook',
    'get-playbook-from-fix',
    'cancel-run',
    'replay-run',
    'run-script',
    'analyze-incident',
    'request-change',
    'cancel-change',
    'follow-updates',
  ],
  'It cannot be repeated on what the estate holds': [
    'change-password',
    'logout',
    'create-cli-session',
    'set-session-cookie',
    'clear-tasks',
    'confirm-tokens',
    'answer-setting-question',
    'draft-restore',
    'cancel-holds',
    'release-holds',
    'settle-ledger-entry',
    'close-terminal',
  ],
  'After its own parser, it runs the same code as send-alertmanager-alerts or send-logs': [
    'send-grafana-alerts',
    'send-zabbix-alerts',
    'send-librenms-alerts',
    'send-logs-in-bulk',
  ],
  'The functions are timed through it': ['mcp'],
};

export function matches(pattern: string, name: string): boolean {
  return pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
}

export function isSkipped(name: string): boolean {
  return Object.values(SKIPPED)
    .flat()
    .some((pattern) => matches(pattern, name));
}
