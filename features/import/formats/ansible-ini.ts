import { ansibleEntries } from '../ansible/entries';
import { type Group, Groups, isUsed, type Variables, variable } from '../ansible/groups';
import { type InventoryEntry, type Remarks, refuseAt } from '../inventory';
import { inventoryLines, shellWords } from '../values';

export const SECTION = /^\[\s*([^:\]\s]+)(?::([a-z]+))?\s*\]\s*([#;].*)?$/i;

export function readAnsibleIni(source: string, remarks: Remarks): InventoryEntry[] {
  const inventory = new Groups();
  let group = inventory.group('ungrouped', 1);
  let kind = 'hosts';
  for (const { line, text } of inventoryLines(source)) {
    if (text === '' || /^[#;]/.test(text)) continue;
    const [, name, suffix = 'hosts'] = SECTION.exec(text) ?? [];
    if (name) {
      group = inventory.group(name, line);
      kind = suffix.toLowerCase();
      if (!['hosts', 'vars', 'children'].includes(kind))
        refuseAt(line, 'a section may end in :vars or :children');
    } else if (kind === 'vars') setVariable(group, text, line, remarks);
    else if (kind === 'children') inventory.group(shellWords(text, line)[0] ?? '', line).parents.add(group);
    else addHosts(inventory, group, text, line, remarks);
  }
  return ansibleEntries(inventory, remarks);
}

function assignment(text: string): [name: string, value: string] | undefined {
  const equals = text.indexOf('=');
  return equals > 0 ? [text.slice(0, equals).trim().toLowerCase(), text.slice(equals + 1).trim()] : undefined;
}

function setVariable(group: Group, text: string, line: number, remarks: Remarks): void {
  const [name, value = ''] = assignment(text) ?? [];
  if (!name) remarks.problem(line, 'expected name=value');
  else if (isUsed(name)) group.variables.set(name, variable(line, literal(name, value)));
}

/** An unquoted password runs to the end of its line, as it does for Ansible. Other values end at a comment. */
function literal(name: string, value: string): string {
  return unquoted(value) ?? (/_pass(word)?$/.test(name) ? value : value.replace(/\s[#;].*/, '').trimEnd());
}

/** Ansible reads a quoted value as a Python string, even after the shell's own quotes are removed. */
function unquoted(value: string): string | undefined {
  const [, single, double] = /^(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")\s*(?:[#;].*)?$/.exec(value) ?? [];
  return (single ?? double)?.replace(/\\(['"\\])/g, '$1');
}

function addHosts(inventory: Groups, group: Group, text: string, line: number, remarks: Remarks): void {
  const [pattern = '', ...words] = shellWords(text, line);
  const assignments = words.map(assignment).filter((pair) => pair !== undefined);
  if (pattern.includes('=') || assignments.length < words.length) {
    remarks.problem(line, 'expected a host, then name=value pairs. Quote a value that holds a space.');
    return;
  }
  const variables: Variables = new Map();
  for (const [name, value] of assignments)
    if (isUsed(name)) variables.set(name, variable(line, unquoted(value) ?? value));
  inventory.addHosts(pattern, line, group, variables);
}
