import { distance } from 'fastest-levenshtein';
import type { Refusal } from '../../core/common/errors';
import { badLine, type Environment, entryValue, type IniEntry, type IniSection } from './ini';

const TRUE = ['true', 'yes', 'on', '1'];
const FALSE = ['false', 'no', 'off', '0'];

/** The known word that `word` is probably a typo of. */
export function closestMatch<Word extends string>(word: string, known: readonly Word[]): Word | undefined {
  return known.find((candidate) => distance(word.toLowerCase(), candidate.toLowerCase()) <= 2);
}

/** Typed values from the texts of some keys. Errors never quote a value, which may be a secret. */
export abstract class ConfigValues<Key extends string> {
  /** The entries whose key is not known. */
  readonly unknown: IniEntry[] = [];
  protected readonly values = new Map<Key, string>();

  /** Whether the key is written at all, even with no value. */
  has(key: Key): boolean {
    return this.values.has(key);
  }

  text(key: Key): string | undefined {
    return this.values.get(key) || undefined;
  }

  flag(key: Key): boolean | undefined {
    const text = this.text(key)?.toLowerCase();
    if (text === undefined) return undefined;
    if (![...TRUE, ...FALSE].includes(text)) throw this.refuse(key, `${key} must be true or false`);
    return TRUE.includes(text);
  }

  decimal(key: Key): number | undefined {
    const text = this.text(key);
    if (text === undefined) return undefined;
    if (!/^[+-]?(\d+(\.\d*)?|\.\d+)$/.test(text))
      throw this.refuse(key, `${key} must be a number such as 0.7`);
    return Number(text);
  }

  integer(key: Key, min: number, max: number): number | undefined {
    const text = this.text(key);
    if (text === undefined) return undefined;
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= min && value <= max) return value;
    throw this.refuse(key, `${key} must be a whole number from ${min} to ${max}, in digits only`);
  }

  abstract refuse(key: Key, reason: string): Refusal;

  abstract warn(key: Key, reason: string): void;
}

/** One section of the file. Its errors and warnings name the line. */
export class ConfigSection<Key extends string> extends ConfigValues<Key> {
  private readonly lines = new Map<Key, number>();

  constructor(
    private readonly section: IniSection,
    keys: readonly Key[],
    env: Environment,
    private readonly warnings: string[],
  ) {
    super();
    for (const entry of section.entries) {
      const { line, key: written } = entry;
      if (!written) throw badLine(line, 'expected "Key = value", a [section] or a # comment');
      const key = keys.find((candidate) => candidate.toLowerCase() === written.toLowerCase());
      if (key) {
        this.set(key, line, entryValue(entry, env));
        continue;
      }
      // Refuse typos: using the default for a misspelt URL, Slots or DefaultProvider would send data
      // elsewhere.
      const intended = closestMatch(written, keys);
      if (intended) throw badLine(line, `${written} is not a key. Did you mean ${intended}?`);
      warnings.push(`line ${line}: ${written} is not a key of [${section.path.join('/')}] and is ignored`);
      this.unknown.push(entry);
    }
  }

  refuse(key: Key, reason: string): Refusal {
    return badLine(this.lineOf(key), reason);
  }

  warn(key: Key, reason: string): void {
    this.warnings.push(`line ${this.lineOf(key)}: ${reason}`);
  }

  private lineOf(key: Key): number {
    return this.lines.get(key) ?? this.section.line;
  }

  private set(key: Key, line: number, text: string): void {
    if (this.has(key) && this.values.get(key) !== text) {
      throw badLine(line, `${key} already has another value on line ${this.lineOf(key)}`);
    }
    this.values.set(key, text);
    this.lines.set(key, line);
  }
}
