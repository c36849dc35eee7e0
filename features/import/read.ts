import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { loginFields } from '../../core/access/credentials';
import { Refusal } from '../../core/common/errors';
import { objectChanges } from '../../core/estate/object-input';
import { readAnsibleIni, SECTION } from './formats/ansible-ini';
import { readAnsibleYaml } from './formats/ansible-yaml';
import { readCsv } from './formats/csv';
import { findHeader } from './formats/csv-header';
import { readSshConfig } from './formats/ssh-config';
import { type InventoryEntry, type Remarks, refuseAt } from './inventory';
import { type Describe, type LinkedEntry, linkJumpHosts } from './jump-hosts';
import { inventoryLines } from './values';

export const inventoryFormat = z.enum(['csv', 'ansible-ini', 'ansible-yaml', 'ssh-config']);
export type InventoryFormat = z.output<typeof inventoryFormat>;

const MAX_LINE_LENGTH = 20_000;

const { name: label, address, aliases, tags, description } = objectChanges.shape;
const { username, password, enablePassword } = loginFields.partial().shape;
const PORT = 'must be a number from 1 to 65535';
const validEntry = z.object({
  name: label,
  address,
  port: z.int(PORT).min(1, PORT).max(65_535, PORT).optional(),
  aliases,
  tags,
  description,
  containers: z.array(label).max(16).optional(),
  username,
  password,
  enablePassword,
});

/** Reads and checks a whole file. It touches neither the database nor any file that the inventory names. */
export function readInventory(
  source: string,
  givenFormat: InventoryFormat | undefined,
  remarks: Remarks,
): { format: InventoryFormat; entries: LinkedEntry[] } {
  const text = source.replace(/\r\n?/g, '\n');
  refuseUnreadable(text);
  const format = givenFormat ?? recognise(text);
  const { entries: listed, describe = (name, line) => ({ name, line }) } = parse(text, format, remarks);
  const entries = linkJumpHosts(withoutRepeats(listed, remarks), describe);
  for (const entry of entries) {
    const { error } = validEntry.safeParse(entry);
    for (const { path, message } of error?.issues ?? [])
      remarks.problem(entry.line, `${String(path[0])}: ${message}`);
  }
  remarks.refuseIfAnyProblem();
  requireNodes(entries, format, remarks);
  return { format, entries };
}

export function requireNodes(entries: InventoryEntry[], format: InventoryFormat, remarks: Remarks): void {
  if (entries.length > 0) return;
  const notes = remarks.notes().map((note) => `line ${note.line}: ${note.text}`);
  throw new Refusal('invalid', [`Read as ${format}, the file holds no nodes.`, ...notes].join('\n'));
}

function parse(
  text: string,
  format: InventoryFormat,
  remarks: Remarks,
): { entries: InventoryEntry[]; describe?: Describe } {
  if (format === 'ssh-config') return readSshConfig(text, remarks);
  const read = { csv: readCsv, 'ansible-ini': readAnsibleIni, 'ansible-yaml': readAnsibleYaml }[format];
  return { entries: read(text, remarks) };
}

function refuseUnreadable(source: string): void {
  if (source.trim() === '') throw new Refusal('invalid', 'The file is empty');
  if (source.startsWith('PK\x03\x04'))
    refuseAt(1, 'this is a workbook or an archive. Save the sheet as CSV.');
  if (source.startsWith('$ANSIBLE_VAULT')) refuseAt(1, 'the file is encrypted with Ansible Vault');
  const isJson = /^\s*\{/.test(source);
  for (const { line, text } of inventoryLines(source)) {
    if (text.includes('\0') || text.includes('\uFFFD')) {
      refuseAt(line, 'the text is not UTF-8. Save it as that, or give its encoding, such as windows-1252.');
    }
    if (text.length > MAX_LINE_LENGTH && !isJson) {
      refuseAt(line, `a line may be ${MAX_LINE_LENGTH} characters long at most`, 'too-large');
    }
  }
}

function recognise(source: string): InventoryFormat {
  const lines = inventoryLines(source)
    .map(({ text }) => text)
    .filter((text) => text !== '' && !/^[#;]/.test(text));
  const [first = ''] = lines;
  if (/^(---$|--- |%YAML|\{)/.test(first)) return 'ansible-yaml';
  const header = findHeader(source);
  if (header && header.columns.size > 1) return 'csv';
  if (lines.some((text) => /^["']?(hosts|children|plugin)["']?:/.test(text))) return 'ansible-yaml';
  if (lines.some((text) => SECTION.test(text) || / ansible_\w+=/.test(text))) return 'ansible-ini';
  const isHostLine = (text: string): boolean =>
    /^host[\s=]+[^\s=]/i.test(text) && !/^host name\b/i.test(text);
  if (lines.some(isHostLine)) return 'ssh-config';
  if (header) return 'csv';
  // A bare list of hosts is an Ansible inventory.
  if (lines.every((text) => /^[\w.:[\]-]+(\s+#.*|(\s+\w+=.*)?)$/.test(text))) return 'ansible-ini';
  throw new Refusal(
    'invalid',
    `The format is not recognised. A CSV file needs a header row with a column such as Name, Hostname or IP Address. Or give the format: ${inventoryFormat.options.join(', ')}.`,
  );
}

/** An identical repeated row is dropped. Two different rows for the same node are an error. */
function withoutRepeats(entries: InventoryEntry[], remarks: Remarks): InventoryEntry[] {
  const byName = new Map<string, InventoryEntry>();
  for (const entry of entries) {
    const earlier = byName.get(entry.name.toLowerCase());
    if (!earlier) byName.set(entry.name.toLowerCase(), entry);
    else if (!isDeepStrictEqual(earlier, { ...entry, line: earlier.line })) {
      remarks.problem(entry.line, `${entry.name} is also on line ${earlier.line}, with other values`);
    }
  }
  return [...byName.values()];
}
