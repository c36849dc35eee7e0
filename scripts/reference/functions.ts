import { type AssistantFunction, RUN_KINDS } from '../../engine/gate/operation';
import { createRegistry } from '../../features';
import { code, fieldsOf, page, prose, table } from './markdown';

export function functionsPage(): string {
  const registry = createRegistry();
  const basics = new Set(RUN_KINDS.flatMap((kind) => registry.offered(kind, [], [])));
  const skills = registry.skills.toSorted((a, b) => a.name.localeCompare(b.name));
  return page(
    'Functions',
    'What a model, a [script](../guides/automate-a-fix.md#write-a-script), a [schedule](../guides/run-tasks.md#schedule-work-without-a-model) or an [MCP client](../guides/connect-other-tools.md) can call,\n' +
      'by skill, as it is described to the model. Required arguments are in bold. People call a function by its\n' +
      '[route](routes.md), where it has one. `object`, `scope`, `container` and `nodeId` are shown to a model as `node`\nor `nodes`, and a call may use either name.',
    'A `read` or a `note` runs at once, and a `write` needs [approval](../guides/approve-changes.md). The table shows the usual\n' +
      'effect. Some input raises it, such as a file that holds keys, or a host outside the estate. "By command" means the\n' +
      'class that the [command policy](../../core/devices/policy/README.md) gives it. Besides the system [right](../guides/manage-users.md), a call needs\n' +
      'rights on the objects that it names.',
    '## Offered from the start',
    functionTable([...basics]),
    ...skills.flatMap(({ name, description, functions }) => [
      `## ${name}`,
      prose(description),
      functionTable(functions.filter((definition) => !basics.has(definition))),
    ]),
  );
}

function listing({ listedWith, replacedBy }: AssistantFunction): string {
  if (replacedBy) return ` Models are shown ${code(replacedBy)} instead.`;
  return listedWith ? ` Models are shown it with the skill ${code(listedWith)}.` : '';
}

function functionTable(functions: AssistantFunction[]): string {
  if (functions.length === 0) return '';
  const rows = functions.map((definition) => [
    code(definition.name) + (definition.offeredTo ? ` (${definition.offeredTo.join(', ')} runs)` : ''),
    typeof definition.effect === 'string' ? definition.effect : (definition.effect.usually ?? 'write'),
    definition.right,
    fieldsOf(definition.input),
    prose(definition.description) + listing(definition),
  ]);
  return table(['Function', 'Effect', 'Right', 'Arguments', 'Does'], rows);
}
