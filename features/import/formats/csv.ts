import { isIP } from 'node:net';
import { checkNodeCount, type InventoryEntry, type Remarks, refuseAt } from '../inventory';
import { hopsOf, platformNamed, portOf, splitPort } from '../values';
import { type Field, findHeader, type Header, plainHeading, rowsBelow } from './csv-header';

/** What people type in a cell that has no value. */
const NOTHING = /^(|-+|—|–|n\/a|#n\/a|null)$/i;
const LISTS: Field[] = ['tags', 'aliases'];

export function readCsv(text: string, remarks: Remarks): InventoryEntry[] {
  const header =
    findHeader(text) ?? refuseAt(1, 'no header row has a column such as Name, Hostname or IP Address');
  checkHeader(header, remarks);
  const headings = header.cells.map(plainHeading).join();

  const entries: InventoryEntry[] = [];
  for (const { line, cells } of rowsBelow(header, text)) {
    const isBlank = cells.every((cell) => NOTHING.test(cell));
    if (isBlank || /^#(\D|$)/.test(cells[0] ?? '') || cells.map(plainHeading).join() === headings) continue;
    if (cells.slice(header.cells.length).some(Boolean)) {
      remarks.problem(
        line,
        `more cells than the header has. Quote a value that holds "${header.separator}".`,
      );
      continue;
    }
    const entry = entryOf(header, line, cells, remarks);
    if (entry) checkNodeCount(line, entries.push(entry));
  }
  return entries;
}

function checkHeader({ line, cells, columns }: Header, remarks: Remarks): void {
  for (const [field, indexes] of columns) {
    const headings = indexes.map((index) => plainHeading(cells[index] ?? ''));
    const twice = headings.find((heading, index) => headings[index + 1] === heading);
    if (twice && !LISTS.includes(field)) refuseAt(line, `two columns are headed "${twice}"`);
  }
  const used = new Set([...columns.values()].flat());
  const unused = cells.filter((cell, index) => cell && !used.has(index));
  if (unused.length > 0) remarks.note(line, `Columns that are not imported: ${unused.join(', ')}`);
}

function entryOf(
  { columns }: Header,
  line: number,
  cells: string[],
  remarks: Remarks,
): InventoryEntry | undefined {
  const given = (field: Field): string[] => (columns.get(field) ?? []).map((index) => cells[index] ?? '');
  const all = (field: Field): string[] =>
    given(field)
      .map((cell) => cell.trim())
      .filter((cell) => !NOTHING.test(cell));
  const first = (field: Field): string | undefined => all(field)[0];
  const list = (field: Field): string[] => all(field).flatMap((cell) => split(cell, /[,;|\n]/));

  const host = first('host');
  // If there is an address column, only a full domain name can replace an address. One word may be a total or a
  // subheading.
  const isDialable = !columns.has('address') || (host ?? first('name'))?.includes('.');
  const place = first('address') ?? (isDialable ? host : undefined);
  const endpoint = place === undefined ? undefined : splitPort(withoutPrefixLength(place));
  const name = first('name') ?? (host === place ? endpoint?.host : host) ?? endpoint?.host;
  if (!name || (!place && !isDialable)) {
    remarks.leaveOutWithoutAddress(line, name ?? `line ${line}`);
    return undefined;
  }
  const jumpHost = first('jumpHost');
  return {
    line,
    name,
    address: endpoint?.host,
    port: portOf(first('port')) ?? endpoint?.port,
    platform: platformNamed(all(first('platform') ? 'platform' : 'vendor'), line, remarks),
    description: first('description'),
    aliases: [...list('aliases'), ...all('host').filter((other) => other !== name && other !== place)],
    tags: list('tags'),
    containers: [...split(first('path') ?? '', /\//), first('region'), first('site')].flatMap(
      (one) => one ?? [],
    ),
    username: first('username'),
    password: given('password').find(Boolean),
    enablePassword: given('enablePassword').find(Boolean),
    hops: jumpHost === undefined ? undefined : hopsOf(jumpHost),
  };
}

function split(cell: string, separator: RegExp): string[] {
  return cell
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
}

/** NetBox and address plans write 192.0.2.1/24. */
function withoutPrefixLength(text: string): string {
  const address = text.replace(/\/\d{1,3}$/, '');
  return isIP(address) ? address : text;
}
