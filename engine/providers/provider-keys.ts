/** The keys of an `[AI/Provider/<name>]` section. The reference is generated from this table. */
export const PROVIDER_KEY_HELP = {
  Type: { byDefault: '`openai`', meaning: 'One of the provider types' },
  URL: { byDefault: 'by type', meaning: 'A host, a base URL or the whole endpoint' },
  Model: { byDefault: 'by type', meaning: "The model's name. For Azure, the deployment" },
  Token: { byDefault: 'none', meaning: 'The API key' },
  Temperature: { byDefault: '-1', meaning: 'The sampling temperature. -1 leaves it to the provider' },
  TopP: { byDefault: '-1', meaning: 'The nucleus sampling share, at most 1. -1 leaves it to the provider' },
  VerifySSL: { byDefault: '`true`', meaning: 'For a private CA, keep it on and set `NODE_EXTRA_CA_CERTS`' },
  Proxy: { byDefault: '`HTTPS_PROXY`', meaning: "An HTTP proxy's URL, or `none`" },
  ContextSize: {
    byDefault: '32768; Anthropic 8192',
    meaning: "The context window (Ollama's `num_ctx`). For Anthropic, the output limit",
  },
  ContextWindow: { byDefault: 'what the server reports', meaning: 'The context window, for any type' },
  Timeout: {
    byDefault: '180',
    meaning: 'Seconds of silence before a call is an outage. A whole reply may take ten times as long',
  },
  Slots: { byDefault: '`default`', meaning: 'The slots that it serves, separated by commas' },
  Fallback: { byDefault: 'none', meaning: 'The provider that takes over during an outage' },
  MaxConcurrency: {
    byDefault: 'no limit',
    meaning: 'Calls at once, across all workers. The others wait, and `Timeout` starts when their turn comes',
  },
};

export type ProviderKey = keyof typeof PROVIDER_KEY_HELP;
export const PROVIDER_KEYS = Object.keys(PROVIDER_KEY_HELP) as ProviderKey[];
