/** Ages and traffic counters differ on every node, so they would put each node in a group of its own. */

/** These commands ask for such values, or print settings, in which a time or a number was chosen by a person. */
const ASKS_FOR_VALUES =
  /\b(clock|date|uptime|count\w*|stat(s|istics?)|run\w*|start\w*|conf\w*|current\S*|export|cat|head|tail)\b/i;

const UNIT = '(?:years?|weeks?|days?|hours?|minutes?|seconds?|min|[ywdhms])';
const SPAN = `\\d{1,4} ?${UNIT}(?:,? \\d{1,4} ?${UNIT}){0,5}`;

/** The guards around a time keep it from matching inside a MAC or IPv6 address. */
const AGES = new RegExp(
  [
    String.raw`(?<![\w:.])\d{1,4}:\d\d:\d\d(?:\.\d{1,9})?(?![\w:]|\.\d)`,
    String.raw`(?<![\w:./-])(?:\d{1,3}[wd]){1,2}(?:\d{1,2}[dhms]){1,3}(?![\w:./-])`,
    `\\b${SPAN}(?= ago\\b)`,
    `(?<=uptime(?: is|:) {1,9})${SPAN}\\b`,
  ].join('|'),
  'gi',
);

/** Zero stays, because an idle interface is a finding. So do errors and drops, and sizes such as an MTU. */
const COUNTERS = new RegExp(
  [
    String.raw`(?<![\w.:/-])(?<!(?:mtu|size|mss)(?: is|:)? )[1-9]\d{0,19}(?= (?:packets (?:in|out)put|bytes(?:,| +\()|(?:bits|packets)/sec|(?:broad|multi)casts))`,
    String.raw`(?<=\b(?:packets (?:in|out)put,|[RT]X packets|table version(?: is)?) )[1-9]\d{0,19}`,
    String.raw`(?<="(?:\w{0,30}(?:uptime|epoch)\w{0,30}|msg(?:rcvd|sent)|tableVersion|(?:[rt]x_?|in|out)?(?:packets|bytes|octets))": ?)[1-9]\d{0,19}`,
  ].join('|'),
  'gi',
);

const COUNTER_COLUMNS = ['MsgRcvd', 'MsgSent', 'TblVer', 'InPkt', 'OutPkt'];

/** The output with its ages as `<age>` and its counters as `<n>`. It has the same lines as before. */
export function withoutVolatile(command: string, output: string): string {
  if (ASKS_FOR_VALUES.test(command)) return output;
  return withoutCounterColumns(output).replace(AGES, '<age>').replace(COUNTERS, '<n>');
}

function withoutCounterColumns(output: string): string {
  if (!COUNTER_COLUMNS.some((name) => output.includes(name))) return output;
  let columns: number[] = [];
  const lines = output.split('\n').map((line) => {
    const named = line
      .trim()
      .split(/\s+/)
      .flatMap((word, index) => (COUNTER_COLUMNS.includes(word) ? index : []));
    if (named.length > 0 || line.trim() === '') columns = named;
    let column = 0;
    return line.replace(/\S+/g, (word) =>
      columns.includes(column++) && /^[1-9]\d*$/.test(word) ? '<n>' : word,
    );
  });
  return lines.join('\n');
}

/** Columns move when a value grows, so spacing does not count in a line that has such a value. */
export function comparableLines(text: string): string[] {
  return text.split('\n').map((line) => (/<(n|age)>/.test(line) ? line.replace(/\s+/g, ' ') : line));
}
