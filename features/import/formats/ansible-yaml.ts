import { ansibleEntries } from '../ansible/entries';
import { type Group, Groups, isUsed, type Variable, type Variables, variable } from '../ansible/groups';
import { type InventoryEntry, type Remarks, refuseAt } from '../inventory';
import { type Member, YamlTree } from './yaml-tree';

const MAX_DEPTH = 32;

/** Also reads the JSON that `ansible-inventory --list` prints. */
export function readAnsibleYaml(source: string, remarks: Remarks): InventoryEntry[] {
  const tree = new YamlTree(source);
  const inventory = new Groups();

  function variablesOf(holder: Member): Variables {
    const used = tree.members(holder).filter(({ name }) => isUsed(name.toLowerCase()));
    return new Map(used.map((one) => [one.name.toLowerCase(), variableOf(one)]));
  }

  function variableOf(member: Member): Variable {
    const given = variable(member.line, tree.text(member) ?? tree.textOfOnlyItem(member) ?? '');
    return given.hidden === 'templated' && tree.isUnsafe(member) ? { ...given, hidden: undefined } : given;
  }

  function addHosts(holder: Member, group: Group): void {
    for (const host of tree.members(holder)) {
      if (tree.text(host) === undefined) inventory.addHosts(host.name, host.line, group, variablesOf(host));
      else remarks.problem(host.line, 'expected a host, with its variables below it. Check the indentation.');
    }
  }

  function addGroup(member: Member, depth: number): Group {
    if (depth > MAX_DEPTH) refuseAt(member.line, `groups are nested over ${MAX_DEPTH} deep`);
    const group = inventory.group(member.name, member.line);
    for (const part of tree.members(member)) {
      if (part.name === 'hosts') addHosts(part, group);
      else if (part.name === 'vars')
        for (const [name, value] of variablesOf(part)) group.variables.set(name, value);
      else if (part.name === 'children') {
        for (const child of tree.members(part)) addGroup(child, depth + 1).parents.add(group);
      } else
        remarks.problem(part.line, 'a group may hold only hosts, vars and children. Check the indentation.');
    }
    return group;
  }

  for (const member of tree.members(tree.root)) {
    if (member.name === 'plugin') {
      refuseAt(member.line, 'a plugin is not run. Import the output of "ansible-inventory --list" instead.');
    } else if (member.name === '_meta') {
      const hostVariables = tree.members(member).filter(({ name }) => name === 'hostvars');
      for (const holder of hostVariables) addHosts(holder, inventory.group('all', member.line));
    } else addGroup(member, 0);
  }
  return ansibleEntries(inventory, remarks);
}
