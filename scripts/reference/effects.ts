import type { AssistantFunction } from '../../engine/gate/operation';

/** What each function that assesses its calls comes to. Only running `assess` could tell, so it is written down. */
const ASSESSED: Record<string, string> = {
  read: `force-poll snmp-read snmp-walk list-files search-files refresh-inventory start-backup discover-topology
    prometheus-metrics prometheus-query prometheus-query-range
    netxms-alarms netxms-metrics netxms-metric-history netxms-logs
    list-terminals focus-terminal read-terminal highlight-terminal-lines`,
  'read; some need approval': 'read-file get-file-info lookup-dns',
  note: `set-object-ai-data remove-object-ai-data save-memory forget-memory add-alarm-comment add-incident-comment`,
  'note or write': 'save-document',
  'by command': 'execute-ssh-command execute-fleet-command execute-agent-tool type-in-terminal',
  write: `acknowledge-alarm resolve-alarm terminate-alarm start-maintenance end-maintenance submit-change submit-playbook suspend-playbook
    create-asset update-asset link-asset unlink-asset autofill-asset delete-asset
    create-metric edit-metric delete-metric add-threshold edit-threshold delete-threshold
    create-epp-rule modify-epp-rule delete-epp-rule enable-epp-rule disable-epp-rule move-epp-rule
    create-event-template modify-event-template delete-event-template raise-event
    create-server-action modify-server-action delete-server-action
    patch-file write-file delete-file create-folder rename-file
    create-incident create-incident-from-alarms link-alarm-to-incident link-alarms-to-incident
    assign-incident set-incident-state send-notification clear-notification-queue
    create-schedule modify-schedule delete-schedule save-script delete-script delete-ai-task`,
};

export function effectOf({ name, effect }: AssistantFunction): string {
  if (typeof effect === 'string') return effect;
  const [listed] = Object.entries(ASSESSED).find(([, names]) => names.split(/\s+/).includes(name)) ?? [];
  return listed ?? 'by input';
}
