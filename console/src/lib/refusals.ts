/** One reason for a refusal. `path` is the API's name for the field that it is about, such as `steps.0.nodes`. */
export interface Issue {
  path?: string;
  text: string;
}

const PATH = String.raw`[a-z][a-zA-Z]*(?:\.(?:\d+|[a-zA-Z]+))*`;
const NEXT_ISSUE = new RegExp(`; (?=${PATH}: )`);
const ISSUE = new RegExp(`^(${PATH}): (.*)$`, 's');

/** The messages of the API's schema library, which are written for programmers. */
const PLAINER: [RegExp, string][] = [
  [/^Too small: expected (?:string|array) to have >=1 .*/, 'It cannot be empty'],
  [/^Too small: expected \w+ to have >=(.*)/, 'It needs at least $1'],
  [/^Too big: expected \w+ to have <=(.*)/, 'It can have at most $1'],
  [/^Too small: expected \w+ to be >=(.*)/, 'It must be at least $1'],
  [/^Too small: expected \w+ to be >(.*)/, 'It must be more than $1'],
  [/^Too big: expected \w+ to be <=(.*)/, 'It must be at most $1'],
  [/^Invalid input: expected \w+, received (?:undefined|null)$/, 'It is required'],
  [/^Invalid input: expected int, .*/, 'It must be a whole number'],
  [/^Invalid string: must match pattern/, 'It must match the pattern'],
];

export function issuesIn(reason: string): Issue[] {
  return reason.split(NEXT_ISSUE).map((issue) => {
    const [, path, text = issue] = ISSUE.exec(issue) ?? [];
    return { path, text: PLAINER.reduce((said, [from, to]) => said.replace(from, to), text) };
  });
}

/** A form may call `parentId` just `parent`. */
function withoutId(name: string): string {
  return name.replace(/Id(s?)$/, '$1');
}

function nameInWords(name: string): string {
  return withoutId(name).replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}

/** Counts from one: `freezes.0.cron` becomes "freeze 1" and "cron". */
function stepsOf(path: string): string[] {
  return [...path.matchAll(/([a-zA-Z]+)?\.?(\d+)|[a-zA-Z]+/g)].map(([name, list = 'value', index]) => {
    if (index === undefined) return nameInWords(name);
    return `${list === 'value' ? 'entry' : nameInWords(list).replace(/s$/, '')} ${Number(index) + 1}`;
  });
}

/** Which of a form's fields an issue is about: the field itself, or else the nearest one that holds it. */
export function fieldOf(path: string | undefined, names: string[]): string | undefined {
  if (!path) return undefined;
  return (
    names.find((name) => withoutId(name) === withoutId(path)) ??
    names.filter((name) => path.startsWith(`${name}.`)).sort((a, b) => b.length - a.length)[0] ??
    names.find((name) => withoutId(path).endsWith(`.${withoutId(name)}`))
  );
}

function placeOf(path: string, labels: ReadonlyMap<string, string>): string[] {
  const name = fieldOf(path, [...labels.keys()]);
  const label = name && labels.get(name);
  if (!label) return stepsOf(path);
  if (path.startsWith(`${name}.`)) return [label, ...stepsOf(path.slice(name.length + 1))];
  return [...stepsOf(path).filter((step) => /\d$/.test(step)), label];
}

/** An issue as a person reads it. `labels` has the label of each field on screen, by its name in the API. */
export function describeIssue(
  { path, text }: Issue,
  labels: ReadonlyMap<string, string> = new Map(),
): string {
  if (!path) return text;
  const labelled = text.replace(/\b[a-z]+(?:[A-Z][a-z]+)+\b/g, (name) =>
    labels.has(name) ? `"${labels.get(name)}"` : name,
  );
  const place = placeOf(path, labels).join(', ');
  return `${place.charAt(0).toUpperCase()}${place.slice(1)}: ${labelled}`;
}
