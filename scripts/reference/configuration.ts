import { VARIABLES } from '../../cli/server/variables';
import { PRESETS } from '../../engine/providers/presets';
import { PROVIDER_KEY_HELP } from '../../engine/providers/provider-keys';
import { code, page, table } from './markdown';

export function configurationPage(): string {
  const keys = Object.entries(PROVIDER_KEY_HELP).map(([key, { byDefault, meaning }]) => [
    code(key),
    byDefault,
    meaning,
  ]);
  const types = Object.entries(PRESETS).map(([type, { url, model }]) => [
    code(type),
    url ? code(url) : 'none',
    model ? code(model) : 'none',
  ]);
  return page(
    'Configuration',
    'What Nocturne reads as it starts: the environment, and one file of [model providers](../guides/connect-a-model.md). All else is a\n' +
      '[setting](settings.md).',
    ...Object.entries(VARIABLES).flatMap(([topic, variables]) => [
      `## ${topic}`,
      table(
        ['Variable', 'Meaning'],
        Object.entries(variables).map(([name, meaning]) => [code(name), meaning]),
      ),
    ]),
    '## Provider keys',
    table(['`[AI/Provider/<name>]`', 'Default', 'Meaning'], keys),
    table(
      ['`[AI]`', 'Default'],
      [
        ['`DefaultProvider`', 'The first provider with the `default` slot'],
        ['`PromptInjectionGuard`', '`true`'],
      ],
    ),
    '## Provider types',
    table(['Type', 'Default URL', 'Default model'], types),
  );
}
