/** For `nocturne serve --help` and the reference. A test checks it against the names that the source reads. */
export const VARIABLES: Record<string, Record<string, string>> = {
  'Server variables': {
    NOCTURNE_CONFIG: 'The provider file',
    NOCTURNE_DATA: 'The data folder; `$XDG_DATA_HOME/nocturne` or `~/.local/share/nocturne` by default',
    NOCTURNE_HOST: 'The address that the API listens on; `127.0.0.1` by default',
    NOCTURNE_PORT: "The API's port; 8787 by default",
    NOCTURNE_ADMIN_PASSWORD: 'The first password of `admin`. Without it, one is made and shown once',
    NOCTURNE_SECRET_KEY:
      'The key to stored credentials: 32 bytes in hex, the same for every API and worker. `serve` otherwise keeps one in the data folder',
    NOCTURNE_TRUST_PROXY: 'The addresses or subnets of reverse proxies, or their number',
    NOCTURNE_METRICS_PORT: 'Where a worker serves `/metrics`; nowhere by default',
    NOCTURNE_LOG_LEVEL: '`info` by default. `debug` also logs each request',
    NOCTURNE_SKILLS: 'A folder with skills of your own',
    NOCTURNE_MCP_STDIO: '`1` lets admins add MCP servers that run as programs',
    NOCTURNE_BACKUP_PASSPHRASE: 'Encrypts and opens backups',
    DATABASE_URL: '`postgres://user:password@host:5432/database`. Without it, `serve` runs a Postgres',
    NODE_EXTRA_CA_CERTS: 'A PEM file of private certificate authorities. The command line reads it too',
  },
  'Temporal variables': {
    TEMPORAL_ADDRESS: '`host:port`; the port defaults to 7233. Without it, `serve` runs a Temporal',
    TEMPORAL_NAMESPACE: 'An existing namespace; `default` by default',
    TEMPORAL_UI_URL: 'The origin of a Temporal UI whose public path is `/temporal`',
    TEMPORAL_API_KEY: 'For Temporal Cloud',
    TEMPORAL_TLS: '`true` or `false`. By default on when the API key or any variable below is set',
    TEMPORAL_TLS_CLIENT_CERT_PATH: 'A PEM certificate, for mutual TLS',
    TEMPORAL_TLS_CLIENT_KEY_PATH: 'Its key',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: 'A private certificate authority',
    TEMPORAL_TLS_SERVER_NAME: "The name in the server's certificate",
  },
  'Provider variables': {
    ANTHROPIC_API_KEY: 'With no provider file, uses Anthropic',
    ANTHROPIC_BASE_URL: 'Another server for that key',
    OPENAI_API_KEY: 'With no provider file, uses OpenAI',
    OPENAI_BASE_URL: 'Another server for that key',
    MISTRAL_API_KEY: 'With no provider file, uses Mistral',
    OLLAMA_HOST: 'With no provider file, uses this Ollama',
    HTTPS_PROXY: 'A proxy for providers and every other system that is reached by HTTPS',
    NO_PROXY: 'The hosts that are reached without it',
  },
  'Command-line variables': {
    NOCTURNE_URL: 'The server; `http://127.0.0.1:8787` by default',
    NOCTURNE_TOKEN: 'An API token. It is used instead of a user name and a saved session',
    NOCTURNE_USER: 'A user name, for a login that lasts one command',
    NOCTURNE_PASSWORD: 'Its password',
    NETXMS_SERVER: 'For `nocturne chat`, when none of the four above is set',
    NETXMS_USER: 'The user name for that server',
    NETXMS_PASSWORD: 'The password for that server',
  },
};

export function describeVariables(): string {
  const sections = Object.entries(VARIABLES).map(([topic, variables]) => {
    const lines = Object.entries(variables).map(([name, meaning]) => `  ${name.padEnd(33)} ${meaning}`);
    return [`\n${topic}:`, ...lines].join('\n');
  });
  return sections.join('\n');
}
