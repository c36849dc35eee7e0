import { posix } from 'node:path';
import { parseArgs } from 'node:util';
import type { Printed } from '../ssh/device';
import type { Machine } from './machine';

export const USER = 'ops';

export interface Invocation {
  machine: Machine;
  args: string[];
  stdin: string;
  root: boolean;
}

export type Program = (invocation: Invocation) => Printed;

/** Ends a program with a message on stderr. */
export class Exit extends Error {
  constructor(
    message: string,
    readonly exitCode = 1,
  ) {
    super(message);
  }
}

export function printed(lines: string[], exitCode = 0): Printed {
  return { stdout: lines.map((line) => `${line}\n`).join(''), stderr: '', exitCode };
}

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

export function absolute(path: string): string {
  return posix.resolve(`/home/${USER}`, path);
}

export interface Arguments {
  operands: string[];
  has(...names: string[]): boolean;
  /** Every value given to an option, by its long name. */
  values(name: string): string[];
}

/** `valued` names the options that take a value, each with its letter if it has one. The rest are flags. */
export function parse(args: string[], valued: Record<string, string> = {}): Arguments {
  const options = Object.fromEntries(
    Object.entries(valued).map(([name, short]) => [
      name,
      { type: 'string', multiple: true, ...(short && { short }) } as const,
    ]),
  );
  const { values, positionals } = parseArgs({ args, options, strict: false });
  return {
    operands: positionals,
    has: (...names) => names.some((name) => name in values),
    values: (name) => [values[name] ?? []].flat().map(String),
  };
}

/** Columns, each as wide as its widest cell. */
export function table(rows: (string | number)[][]): string[] {
  const widthOf = (column: number): number =>
    Math.max(...rows.map((row) => String(row[column] ?? '').length));
  const padded = rows.map((row) => row.map((cell, column) => String(cell).padEnd(widthOf(column))));
  return padded.map((cells) => cells.join('  ').trimEnd());
}

/** A size as `-h` prints it. */
export function human(bytes: number): string {
  const power = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  const amount = bytes / 1024 ** power;
  if (power === 0) return String(bytes);
  return `${amount.toFixed(amount < 10 ? 1 : 0)}${' KMGT'[power]}`;
}

/** `Jan 02 03:04:05` */
export function stamp(date: Date): string {
  const [, day, month, , time] = date.toUTCString().split(' ');
  return `${month} ${day} ${time}`;
}
