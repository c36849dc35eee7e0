import { checkNodeCount, MAX_NODES, refuseAt } from '../inventory';
import { splitPort } from '../values';

const MAX_DEPTH = 32;
const MAX_MEMBERSHIPS = 1_000_000;
const MAX_PATTERN_LENGTH = 255;

export interface Variable {
  line: number;
  value: string;
  /** Set when the value is not in the file as plain text. */
  hidden?: 'vaulted' | 'templated';
}
export type Variables = Map<string, Variable>;

export interface Group {
  name: string;
  line: number;
  variables: Variables;
  parents: Set<Group>;
}

export interface AnsibleHost {
  name: string;
  line: number;
  variables: Variables;
  groups: Set<Group>;
}

/** The only variables that are kept. */
export function isUsed(name: string): boolean {
  return name.startsWith('ansible_') || /^(sites?|platforms?|location|is_virtual)$/.test(name);
}

export function variable(line: number, value: string): Variable {
  if (value.startsWith('$ANSIBLE_VAULT')) return { line, value, hidden: 'vaulted' };
  return { line, value, hidden: /\{[{%]/.test(value) ? 'templated' : undefined };
}

/** Ansible's hosts and groups, as both of its file formats fill them in. */
export class Groups {
  readonly hosts = new Map<string, AnsibleHost>();
  private readonly groups = new Map<string, Group>();
  private readonly lineages = new Map<Group, { depth: number; members: Set<Group> }>();
  private memberships = 0;
  private readonly all = this.group('all', 1);
  private readonly ungrouped = this.group('ungrouped', 1);

  group(name: string, line: number): Group {
    const group = this.groups.get(name) ?? { name, line, variables: new Map(), parents: new Set() };
    this.groups.set(name, group);
    return group;
  }

  /** The pattern may hold ranges and end in a port. */
  addHosts(pattern: string, line: number, group: Group, variables: Variables): void {
    if (pattern.length > MAX_PATTERN_LENGTH) refuseAt(line, 'the host name is too long');
    const { host: names, port } = splitPort(pattern);
    for (const name of expand(names, line)) {
      const isNew = !this.hosts.has(name);
      const host: AnsibleHost = this.hosts.get(name) ?? {
        name,
        line,
        variables: new Map(),
        groups: new Set(),
      };
      checkNodeCount(line, this.hosts.set(name, host).size);
      if (++this.memberships > MAX_MEMBERSHIPS)
        refuseAt(line, 'hosts are listed too many times', 'too-large');
      host.groups.add(group);
      // Ansible takes a port after the name only where the host is first listed.
      if (isNew && port !== undefined) host.variables.set('ansible_port', variable(line, String(port)));
      for (const [key, value] of variables) host.variables.set(key, value);
    }
  }

  /** Every group that holds the host, in the order in which their variables override each other. */
  groupsOf(host: AnsibleHost): Group[] {
    // A host is ungrouped exactly when it is in no other group, wherever the file lists it.
    const named = [...host.groups].filter((group) => group !== this.all && group !== this.ungrouped);
    const groups = new Set([
      this.all,
      ...(named.length > 0 ? named : [this.ungrouped]).flatMap((group) => [...this.lineage(group).members]),
    ]);
    const depth = (group: Group): number => this.lineage(group).depth;
    const priority = (group: Group): number =>
      Number(group.variables.get('ansible_group_priority')?.value ?? 1);
    return [...groups].sort(
      (a, b) => depth(a) - depth(b) || priority(a) - priority(b) || (a.name < b.name ? -1 : 1),
    );
  }

  private lineage(group: Group, steps = 0): { depth: number; members: Set<Group> } {
    const known = this.lineages.get(group);
    if (known) return known;
    if (steps > MAX_DEPTH)
      refuseAt(group.line, `group ${group.name} holds itself, or is nested over ${MAX_DEPTH} deep`);
    const above = [...group.parents].map((parent) => this.lineage(parent, steps + 1));
    const lineage = {
      depth: above.reduce((deepest, { depth }) => Math.max(deepest, depth + 1), group === this.all ? 0 : 1),
      members: new Set([group, ...above.flatMap(({ members }) => [...members])]),
    };
    if (lineage.depth > MAX_DEPTH)
      refuseAt(group.line, `group ${group.name} is nested over ${MAX_DEPTH} deep`);
    this.lineages.set(group, lineage);
    return lineage;
  }
}

/** `sw[01:24]`, `db-[a:f]` and `r[1:9:2]`, any number of them in a name. */
function expand(pattern: string, line: number): string[] {
  let names = [''];
  for (const [index, part] of pattern.split(/\[([^[\]]*)\]/).entries()) {
    const values = index % 2 === 0 ? [part] : range(part, line);
    checkNodeCount(line, names.length * values.length);
    names = names.flatMap((name) => values.map((value) => name + value));
  }
  return names;
}

function range(text: string, line: number): string[] {
  const [, from = '', to = '', step = '1'] =
    /^(\d*):(\d+)(?::([1-9]\d*))?$/.exec(text) ?? /^([a-z]):([a-z])(?::([1-9]\d*))?$/i.exec(text) ?? [];
  const isLetters = /[a-z]/i.test(from);
  const [first, last] = isLetters ? [from.charCodeAt(0), to.charCodeAt(0)] : [Number(from), Number(to)];
  if (!to || first > last) refuseAt(line, 'a range must rise, as [01:24] and [a:f] do');
  const length = Math.min(Math.floor((last - first) / Number(step)) + 1, MAX_NODES + 1);
  const width = from.startsWith('0') ? from.length : 0;
  return Array.from({ length }, (_, index) => {
    const value = first + index * Number(step);
    return isLetters ? String.fromCharCode(value) : String(value).padStart(width, '0');
  });
}
