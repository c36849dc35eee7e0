import { pipeline } from 'node:stream/promises';
import type { Router } from 'express';
import { z } from 'zod';
import { auditFilter, type auditRow, listAudit, recordAudit } from '../../engine/gate/audit';
import type { Context } from '../../engine/gate/operation';
import type { RouteTools } from '../../engine/raw-routes';

const ROWS_AT_ONCE = 1000;
const SEPARATORS = { comma: ',', semicolon: ';' };
/** Without it, Excel reads UTF-8 as the system's legacy code page. */
const BYTE_ORDER_MARK = '\uFEFF';
/** Spreadsheets skip leading spaces, and some treat full-width signs like the ASCII ones. */
const FORMULA = /^[\s\p{Cc}]*[=+\-@＝＋－＠]/u;

export const exportRequest = auditFilter.omit({ limit: true, after: true }).extend({
  separator: z
    .enum(['comma', 'semicolon'])
    .default('comma')
    .describe('Excel expects a semicolon where numbers have a decimal comma'),
});

type Cell = string | number | null;

const COLUMNS: Record<string, (row: z.output<typeof auditRow>) => Cell> = {
  Entry: (row) => row.id,
  // Excel reads this format as a time, but reads ISO 8601 as text.
  'Time (UTC)': (row) => row.time.toISOString().slice(0, 19).replace('T', ' '),
  User: (row) => row.user,
  Operation: (row) => row.operation,
  Objects: (row) => row.node,
  Command: (row) => row.command,
  Class: (row) => row.class,
  Approval: (row) => row.approval,
  Approver: (row) => row.approver,
  Result: (row) => row.result,
  Run: (row) => row.runId,
  Details: (row) => (row.details === null ? null : JSON.stringify(row.details)),
  Subject: (row) => row.subject,
  Changes: (row) => row.changes && JSON.stringify(row.changes),
};

function formatCell(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  return `"${text.replaceAll('"', '""')}"`;
}

async function* csvChunks(
  { db, actor }: Context,
  { separator, ...filter }: z.output<typeof exportRequest>,
): AsyncGenerator<string> {
  const line = (cells: Cell[]): string => `${cells.map(formatCell).join(SEPARATORS[separator])}\r\n`;
  yield BYTE_ORDER_MARK + line(Object.keys(COLUMNS));
  let after: number | undefined;
  do {
    const { items, next } = await listAudit(db, actor, { ...filter, after, limit: ROWS_AT_ONCE });
    yield items.map((row) => line(Object.values(COLUMNS).map((cellOf) => cellOf(row)))).join('');
    after = next ?? undefined;
  } while (after !== undefined);
}

export function mount(router: Router, { authenticate, document, urlInput }: RouteTools): void {
  const name = 'export-audit';
  const path = '/v1/audit/export';
  document({
    name,
    description: 'Every audit row that the caller may see and the filters match, as CSV, newest first',
    route: { method: 'GET', path },
    right: 'signed-in',
    input: exportRequest,
    produces: 'text/csv',
  });
  router.get(path, async (request, response) => {
    const context = await authenticate(request, response, 'signed-in');
    const input = urlInput(request, exportRequest);
    await recordAudit(context.db, { userId: context.actor.id, operation: name, result: 'done' });
    response.attachment(`nocturne-audit-${new Date().toISOString().slice(0, 10)}.csv`);
    await pipeline(csvChunks(context, input), response, { signal: context.signal });
  });
}
