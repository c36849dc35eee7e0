import type { Command, Dialect, Response, Session } from './types';

interface Attempt {
  command: Command;
  /** How many of the typed words fit, and how many of those were whole keywords. */
  fitted: number;
  exact: number;
  values: string[];
  complete: boolean;
}

export interface Outcome {
  response: Response;
  unpaged?: boolean;
}

/** Runs one typed line: abbreviations, then the command, then its output filters. */
export function interpret(dialect: Dialect, session: Session, typed: string): Outcome {
  const line = dialect.expand?.(typed, session) ?? typed;
  const [head = '', ...filters] = line.split(/ \|(?! ?(?:compare|display))/);
  const words = head.split(/\s+/).filter(Boolean);
  if (words.length === 0) return { response: undefined };
  const attempts = dialect.commands
    .filter((command) => command.when?.(session) ?? true)
    .map((command) => attempt(command, words));
  const fitting = attempts.filter(({ fitted }) => fitted === words.length);
  const [best, rival] = fitting.filter(({ complete }) => complete).sort((a, b) => b.exact - a.exact);
  const invalid = (word: string): string => {
    const column = dialect.prompt(session).split('\n').at(-1)?.length ?? 0;
    return dialect.invalid(`${' '.repeat(column + Math.max(0, typed.indexOf(word)))}^`, word);
  };

  if (!best) {
    const word = words[Math.max(...attempts.map(({ fitted }) => fitted))] ?? '';
    return { response: (fitting.length > 0 && dialect.incomplete) || invalid(word) };
  }
  if (rival?.exact === best.exact) return { response: dialect.ambiguous ?? invalid(words.at(-1) ?? '') };
  const outcome: Outcome = { response: best.command.run(session, ...best.values) };
  for (const filter of filters) {
    if (!applyFilter(dialect, filter, outcome)) return { response: invalid(filter) };
  }
  return outcome;
}

function attempt(command: Command, words: string[]): Attempt {
  const result: Attempt = { command, fitted: 0, exact: 0, values: [], complete: false };
  for (const [index, token] of command.syntax.split(' ').entries()) {
    const word = words[index];
    if (word === undefined) return result;
    const key = token.slice(0, token.indexOf('<'));
    if (!token.includes('<')) {
      if (!token.startsWith(word.toLowerCase())) return result;
      if (token === word) result.exact++;
    } else if (!word.startsWith(key)) {
      return result;
    } else if (token.endsWith('...>')) {
      result.values.push(words.slice(index).join(' ').slice(key.length).replace(/"/g, ''));
      return { ...result, fitted: words.length, complete: true };
    } else {
      result.values.push(word.slice(key.length));
    }
    result.fitted++;
  }
  return { ...result, complete: true };
}

/** Patterns are plain text, with `|` between alternatives and `^` for the start of a line. */
function applyFilter(dialect: Dialect, filter: string, outcome: Outcome): boolean {
  const [word = '', ...rest] = filter.trim().split(' ');
  const kind = Object.entries(dialect.filters).find(([name]) => name.startsWith(word))?.[1];
  if (!kind) return false;
  if (kind === 'no-more') outcome.unpaged = true;
  if (kind === 'no-more' || typeof outcome.response !== 'string') return true;

  const alternatives = rest.join(' ').replace(/"/g, '').split('|');
  const matches = (row: string): boolean => alternatives.some((text) => `^${row}`.includes(text));
  const rows = outcome.response.split('\n');
  let kept = rows.filter((row) => matches(row) !== (kind === 'exclude'));
  if (kind === 'begin' && kept.length > 0) kept = rows.slice(rows.findIndex(matches));
  outcome.response = kept.join('\n');
  return true;
}
