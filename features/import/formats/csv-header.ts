import { isIP } from 'node:net';
import { CsvError, parse } from 'csv-parse/sync';
import { refuseAt } from '../inventory';

const SEPARATORS = [',', ';', '\t', '|'];
const MAX_TITLE_LINES = 30;

/** Headings in lower case without punctuation. Where a file has several for one field, the earlier one wins. */
const HEADINGS = {
  name: 'name devicename nodename servername systemname sysname device node server displayname',
  host: 'hostname host fqdn dnsname devicehostname',
  address: `mgmtip managementip mgmtipaddress managementipaddress mgmtaddress managementaddress ansiblehost
    primaryip primaryipv4 primaryip4 ipaddress ipaddr ip ipv4 ipv4address hostip deviceip primaryipv6 ipv6
    ipv6address address`,
  port: 'sshport port',
  platform: 'platform os networkos ansiblenetworkos operatingsystem ostype devicetype driver',
  vendor: 'vendor manufacturer',
  path: 'container folder',
  region: 'region',
  site: 'site sitename location datacenter datacentre',
  tags: 'tags tag groups group hostgroups hostgroup role devicerole',
  aliases: 'aliases alias',
  description: 'description notes note comments comment',
  username: 'username user sshuser sshusername login',
  password: 'password sshpassword pass passwd',
  enablePassword: 'enablepassword enablesecret enable secret sudopassword',
  jumpHost: 'jumphost proxyjump bastion',
};
export type Field = keyof typeof HEADINGS;

const MEANINGS = new Map(
  Object.entries(HEADINGS).flatMap(([field, headings]) =>
    headings.split(/\s+/).map((heading, rank) => [heading, { field: field as Field, rank }] as const),
  ),
);

export interface Header {
  line: number;
  separator: string;
  cells: string[];
  /** The columns of each field, the preferred one first. */
  columns: Map<Field, number[]>;
}

export function plainHeading(cell: string): string {
  return cell.toLowerCase().replace(/\([^()]*\)|[^a-z0-9]/g, '');
}

/** Picks the line and separator that give the most known fields. This skips title rows and Excel's `sep=` line. */
export function findHeader(text: string): Header | undefined {
  const lines = text.split('\n', MAX_TITLE_LINES);
  const declared = /^"?sep=(.)/i.exec(text)?.[1];
  const headers = lines.flatMap((content, index) =>
    (declared ? [declared] : SEPARATORS).map((separator) => headerAt(index + 1, content, separator)),
  );
  return headers
    .filter(isUsable)
    .sort((a, b) => b.columns.size - a.columns.size || b.cells.length - a.cells.length)[0];
}

/** A row with an address in it is data, even if it also says "server". */
function isUsable({ cells, columns }: Header): boolean {
  const namesNodes = columns.has('name') || columns.has('host') || columns.has('address');
  return namesNodes && !cells.some((cell) => isIP(cell));
}

function headerAt(line: number, content: string, separator: string): Header {
  const [cells = []] = parse(content, { ...optionsFor(separator), skip_records_with_error: true });
  const known = cells.flatMap((cell, column) => {
    const meaning = MEANINGS.get(plainHeading(cell));
    return meaning ? { ...meaning, column } : [];
  });
  const columns = new Map<Field, number[]>();
  for (const { field, column } of known.sort((a, b) => a.rank - b.rank)) {
    columns.set(field, [...(columns.get(field) ?? []), column]);
  }
  return { line, separator, cells, columns };
}

function optionsFor(delimiter: string): { delimiter: string; [option: string]: string | boolean } {
  return { delimiter, record_delimiter: '\n', relax_quotes: true, relax_column_count: true, trim: true };
}

/** The rows below the header, each with the line on which it starts. */
export function rowsBelow(header: Header, text: string): { line: number; cells: string[] }[] {
  const rows: { line: number; cells: string[] }[] = [];
  let line = header.line + 1;
  try {
    parse(text.split('\n').slice(header.line).join('\n'), {
      ...optionsFor(header.separator),
      on_record(cells, { lines }) {
        rows.push({ line, cells });
        line = header.line + lines + 1;
        return null;
      },
    });
  } catch (error) {
    // The parser's own message quotes the row, which may hold a password.
    if (error instanceof CsvError) refuseAt(line, 'a quotation mark is not closed, or text follows it');
    throw error;
  }
  return rows;
}
