type Place = [source: string, constant: string, test: string, wordsOfTheTest: string];

/** Limits that have no probe here: where the code sets each, and the test that goes past it. */
// biome-ignore format: a table
export const ELSEWHERE: Record<string, Place> = {
  'Failed logins for one name from one address, in 10 minutes': ['core/access/login.ts', 'accountFromAddress', 'access/login', 'guesses sent at once'],
  'Failed logins from one address, in 10 minutes': ['core/access/login.ts', 'address', 'access/login', 'strangers cannot lock a user out'],
  'Failed logins for one name, in 10 minutes': ['core/access/login.ts', 'account', 'access/login', 'strangers cannot lock a user out'],
  'Syslog connections over TCP': ['features/logs/intake/sockets.ts', 'MAX_CONNECTIONS', 'logs/listeners', 'past 2,000 connections'],
  'Bodies of logs waiting to be stored': ['features/logs/intake-routes.ts', 'MAX_WAITING', 'logs/over-http', '200 bodies wait'],
  'A remote file that is read or written': ['features/files/remote.ts', 'MAX_FILE_BYTES', 'files/files-and-maintenance', 'larger than the limit'],
  'Rows of an SNMP column': ['core/snmp/index.ts', 'MAX_WALK', 'inventory/collection', 'more than 100,000 rows'],
  'Lines that differ in a diff': ['features/inventory/diff.ts', 'MAX_CHANGED_LINES', 'inventory/collection', 'Over 5000 lines differ'],
  'CPU time of a search, for each million characters': ['core/common/pattern.ts', 'SEARCH_MS', 'input/patterns', 'takes too long'],
  'CPU time of a search of any size': ['core/common/pattern.ts', 'LONGEST_SEARCH_MS', 'input/patterns', 'however long the text'],
  'A line that is redacted, with those that continue it': ['core/redact/stream.ts', 'MAX_PENDING', 'redact/wraps-and-streams', 'longer than 32 MB'],
  "Characters in a script's log": ['features/scripts/protocol.ts', 'logLength', 'scripts/sandbox', 'a long log is cut'],
  "A script's memory": ['features/scripts/protocol.ts', 'memoryBytes', 'scripts/sandbox', '/memory/'],
  "A script's stack": ['features/scripts/protocol.ts', 'stackBytes', 'scripts/sandbox', 'stack overflow'],
  "A script's computing, without its waits for calls": ['features/scripts/step.ts', 'TIME_MS', 'limits/limits', 'computes without end'],
  'Time to convert an HTML or Word file': ['engine/knowledge/file-formats.ts', 'MAX_CONVERSION_MS', 'knowledge/documents', 'takes too long to convert'],
  'Levels of delegation': ['engine/loop/delegation.ts', 'MAX_DEPTH', 'chats/delegation', '3 levels deep at most'],
  'Delegations by a run': ['engine/loop/delegation.ts', 'MAX_CHILDREN', 'chats/delegation', '5 times at most'],
  'Messages posted by a run': ['features/messages/create-message.ts', 'MAX_PER_RUN', 'messages/end-to-end', 'at most ten of them'],
  "A user's unfinished tasks that models registered": ['engine/tasks/skill.ts', 'MAX_REGISTERED_PER_USER', 'tasks/schedules', 'at most 25 unfinished tasks'],
  "An MCP server's reply": ['features/mcp/client.ts', 'MAX_REPLY_BYTES', 'mcp/servers', 'more than 4,194,304 bytes'],
  "An HTTP resource's reply": ['features/sources/functions/resources.ts', 'MAX_REPLY_BYTES', 'sources/end-to-end', 'larger than 4 MiB'],
  'Redirects by a registry': ['features/lookups/rdap-client.ts', 'MAX_REDIRECTS', 'lookups/lookups', 'more than 5 times'],
  'Words in a command, counted at each step of its expansion': ['core/devices/policy/limits.ts', 'MAX_WORDS', 'input/patterns', 'more than 20000 words'],
};
