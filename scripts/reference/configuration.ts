import { VARIABLES } from '../../cli/server/variables';
import { PRESETS } from '../../engine/providers/presets';
import { PROVIDER_KEYS } from '../../engine/providers/provider-config';
import { code, page, table } from './markdown';

/** The type has the compiler ask for a line here when a key is added. */
const KEYS: Record<(typeof PROVIDER_KEYS)[number], [byDefault: string, meaning: string]> = {
  Type: ['`openai`', 'One of the [types](#provider-types)'],
  URL: ['by type', 'A host, a base URL or the whole endpoint'],
  Model: ['by type', 'For Azure, the deployment'],
  Token: ['none', 'The API key'],
  Temperature: ['-1', '-1 leaves it to the provider'],
  TopP: ['-1', 'Likewise. It is capped at 1'],
  VerifySSL: ['`true`', 'For a private CA, keep it on and set `NODE_EXTRA_CA_CERTS`'],
  Proxy: ['see [proxies](../../engine/providers/README.md#proxies)', "An HTTP proxy's URL, or `none`"],
  ContextSize: [
    '32768; Anthropic 8192',
    "The context window (Ollama's `num_ctx`). For Anthropic, the output limit",
  ],
  ContextWindow: [
    '[asked of the server](../../engine/providers/README.md#context-window)',
    'The context window, for any type',
  ],
  Timeout: ['180', 'Seconds of silence before a call is an outage. A whole reply may take ten times as long'],
  Slots: [
    '`default`',
    'The [slots](../guides/connect-a-model.md#use-different-models-for-different-work) that it serves, separated by commas',
  ],
  Fallback: ['none', 'The provider that takes over during an outage'],
  MaxConcurrency: [
    'no limit',
    'Calls at once, across all workers. The others wait, and `Timeout` starts when their turn comes',
  ],
};

export function configurationPage(): string {
  const keys = PROVIDER_KEYS.map((key) => [code(key), ...KEYS[key]]);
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
