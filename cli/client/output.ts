import { escapeForTerminal } from '../../core/common/escape';
import { shorten } from '../../core/common/text';

export { escapeForTerminal };

const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
const GAP = '  ';
const NARROWEST_CUT = 20;

export interface OutputOptions {
  json?: boolean;
}

/** A field's name, or a heading and how to get the value. */
export type Column<Item> = (keyof Item & string) | [heading: string, value: (item: Item) => unknown];

export function print(text: string): void {
  console.log(escapeForTerminal(text));
}

/** Prints the data under --json, and otherwise the text. */
export function printResult(options: OutputOptions, data: unknown, text: string): void {
  print(options.json ? JSON.stringify(data ?? {}, null, 2) : text);
}

export function printList<Item>(options: OutputOptions, items: Item[], columns: Column<Item>[]): void {
  printResult(options, items, options.json ? '' : formatTable(items, columns, process.stdout.columns));
}

/** One field a line; all of them unless `fields` says which. */
export function printDetails<Item extends object>(
  options: OutputOptions,
  item: Item,
  fields?: Column<Item>[],
): void {
  printResult(options, item, formatDetails(item, fields));
}

/** Cuts the widest columns to fit a terminal. With no width, as in a pipe, nothing is cut. */
export function formatTable<Item>(items: Item[], columns: Column<Item>[], maxWidth = Infinity): string {
  if (items.length === 0) return 'None.';
  const oneLine = (text: string): string =>
    escapeForTerminal(text).replaceAll('\n', '\\n').replaceAll('\t', '\\t');
  const rows = [
    columns.map((column) => headingOf(column).toUpperCase()),
    ...items.map((item) => columns.map((column) => oneLine(cellOf(item, column)))),
  ];

  const natural = columns.map((_, index) =>
    rows.reduce((widest, row) => Math.max(widest, row[index]?.length ?? 0), 0),
  );
  const total = (cut: number): number =>
    natural.reduce((sum, width) => sum + Math.min(width, cut) + GAP.length, -GAP.length);
  let cut = Math.min(Math.max(...natural), maxWidth);
  while (cut > NARROWEST_CUT && total(cut) > maxWidth) cut--;

  const fit = (cell: string, index: number): string =>
    shorten(cell, cut).padEnd(index + 1 < columns.length ? Math.min(natural[index] ?? 0, cut) : 0);
  return rows.map((row) => row.map(fit).join(GAP)).join('\n');
}

export function formatDetails<Item extends object>(
  item: Item,
  fields = Object.keys(item) as Column<Item>[],
): string {
  const width = Math.max(...fields.map((field) => headingOf(field).length)) + GAP.length;
  // Further lines are indented, so that no value can pass for another field.
  const indented = (text: string): string =>
    escapeForTerminal(text).replaceAll('\n', `\n${' '.repeat(width)}`);
  return fields.map((field) => headingOf(field).padEnd(width) + indented(cellOf(item, field))).join('\n');
}

function headingOf<Item>(column: Column<Item>): string {
  if (typeof column !== 'string') return column[0];
  const words = column.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function cellOf<Item>(item: Item, column: Column<Item>): string {
  return formatValue(typeof column === 'string' ? item[column] : column[1](item));
}

export function formatValue(value: unknown): string {
  if (value === undefined || value === null || value === '') return '-';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (Array.isArray(value)) return value.map(formatValue).join(', ') || '-';
  if (typeof value === 'object') return JSON.stringify(value);
  // Swedish writes local time as 2030-01-31 22:00:00.
  if (typeof value === 'string' && ISO_TIME.test(value)) return new Date(value).toLocaleString('sv');
  return String(value);
}
