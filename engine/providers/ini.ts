import { Refusal } from '../../core/common/errors';

export type Environment = Record<string, string | undefined>;

export interface IniEntry {
  line: number;
  /**
   * Undefined for a line that is not `Key = value`. That is an error only in the sections that Nocturne
   * reads.
   */
  key: string | undefined;
  raw: string;
}

export interface IniSection {
  /** `[AI/Provider/x]` has three parts. The entries before the first header have an empty path. */
  path: string[];
  line: number;
  entries: IniEntry[];
}

/** Reads NetXMS's dialect: `[A/B]` or `*A/B` headers, names in any case, and repeated sections merged. */
export function parseIni(text: string): IniSection[] {
  let current: IniSection = { path: [], line: 1, entries: [] };
  const sections = new Map([['', current]]);
  for (const [index, untrimmed] of text.split(/\r\n?|\n/).entries()) {
    const content = untrimmed.trim();
    const line = index + 1;
    if (!content || /^[#;]/.test(content)) continue;
    if (/^[[*]/.test(content)) {
      const [name = ''] = content.slice(1).split(/]|\s#/, 1);
      const path = name.split('/').map((part) => part.trim());
      const id = path.join('/').toLowerCase();
      current = sections.get(id) ?? { path, line, entries: [] };
      sections.set(id, current);
    } else {
      const [, key, raw = ''] = /^([\w.-]+)\s*=(.*)$/s.exec(content) ?? [];
      current.entries.push({ line, key, raw });
    }
  }
  return [...sections.values()];
}

export function badLine(line: number, reason: string): Refusal {
  return new Refusal('invalid', `line ${line}: ${reason}`);
}

/** The value without its quotes or comment, and with `${NAME}` and `${NAME:-default}` filled in. */
export function entryValue({ line, key, raw }: IniEntry, env: Environment): string {
  const quoted = /^\s*(?:"([^"]*)"|'([^']*)')\s*(?:[#;].*)?$/s.exec(raw);
  const [bare = ''] = raw.split(/\s[#;]/, 1);
  const text = quoted ? (quoted[1] ?? quoted[2] ?? '') : bare.trim();
  if (text.includes('\uFFFD')) throw badLine(line, `${key} is not UTF-8 text. Save the file as UTF-8`);
  if (!quoted && /^["'“‘]/.test(text)) throw badLine(line, `${key} needs a matching pair of plain quotes`);
  if (!quoted && text.includes('`')) {
    throw badLine(line, `${key} holds a \`command\`, which is never run. Use \${VARIABLE} instead`);
  }
  return text.replace(/\$\{(?:(\w+)(?::-([^{}]*))?\})?/g, (_, name?: string, fallback?: string) => {
    if (!name) throw badLine(line, `${key} has a \${ that is not of the form \${VARIABLE}`);
    const value = (Object.hasOwn(env, name) && env[name]?.trim()) || fallback;
    if (value === undefined) throw badLine(line, `${key} needs the variable ${name}, which is not set`);
    return value;
  });
}
