/** Works out the commands that turn one indented configuration into another, where `no` removes a line. */

type Section = Map<string, Section>;

const NOT_A_STATEMENT =
  /^(?:!.*|end|exit(?:-[\w-]+)?|Building configuration.*|Current configuration.*|(?:frr )?version .*|)$/;
/** A new value replaces the old one. Removing the old one first could take more with it, such as a whole BGP peer. */
const SINGLE_VALUED =
  /^(?:hostname|description|mtu|bandwidth|(?:bgp |ospf )?router-id|ip ospf cost|switchport (?:mode|access vlan)|neighbor \S+ (?:remote-as|description|password|update-source))(?= )/;
/** These cannot be removed themselves, so their lines are. */
const PERMANENT = /^(?:interface (?!Loopback|Vlan|Tunnel|Port-channel|\S+\.\d+$)|address-family |line )/i;

function parse(text: string): Section {
  const root: Section = new Map();
  const open: { indent: number; section: Section }[] = [];
  for (const line of text.split('\n')) {
    const statement = line.trim();
    if (NOT_A_STATEMENT.test(statement)) continue;
    const indent = line.search(/\S/);
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    const parent = open.at(-1)?.section ?? root;
    const section = parent.get(statement) ?? new Map();
    parent.set(statement, section);
    open.push({ indent, section });
  }
  return root;
}

function negated(line: string): string {
  if (line.startsWith('no ')) return line.slice(3);
  return line.startsWith('description ') ? 'no description' : `no ${line}`;
}

function within(header: string, commands: string[]): string[] {
  return commands.length === 0 ? [] : [header, ...commands.map((command) => ` ${command}`), 'exit'];
}

function keyOf(line: string): string {
  return SINGLE_VALUED.exec(line)?.[0] ?? line;
}

/** In reverse order, because a later line may depend on an earlier one. */
function removals(from: Section, to: Section = new Map()): string[] {
  const kept = new Set([...to.keys()].map(keyOf));
  return [...from].reverse().flatMap(([line, section]) => {
    if (to.has(line) || PERMANENT.test(line)) return within(line, removals(section, to.get(line)));
    return kept.has(keyOf(line)) || to.has(negated(line)) ? [] : [negated(line)];
  });
}

function additions(from: Section | undefined, to: Section): string[] {
  return [...to].flatMap(([line, section]) => {
    if (section.size > 0) return within(line, additions(from?.get(line), section));
    return from?.has(line) ? [] : [line];
  });
}

/** It is empty if the two hold the same lines in each section, in whatever order. */
export function commandsBetween(from: string, to: string): string[] {
  const [old, wanted] = [parse(from), parse(to)];
  return [...removals(old, wanted), ...additions(old, wanted)];
}
