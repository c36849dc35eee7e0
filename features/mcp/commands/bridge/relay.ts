import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { ApiClient } from '../../../../cli/client';
import { MCP_IDENTITY } from '../../identity';

/** Longer than any command may take. The assistant decides when to give up. */
const TIMEOUT_MS = 2 * 3_600_000;

/** Passes what arrives on standard input to the server's endpoint. That keeps no session, so it may restart meanwhile. */
export async function relayStdio(http: ApiClient, path: string): Promise<void> {
  const upstream = new McpClient(MCP_IDENTITY, { versionNegotiation: { mode: 'auto' } });
  await upstream.connect(
    new StreamableHTTPClientTransport(new URL(http.server + path), {
      fetch: (_, init) =>
        http.request(path, { ...init, headers: Object.fromEntries(new Headers(init?.headers)) }),
    }),
  );

  serveStdio(() => {
    const instructions = upstream.getInstructions();
    const server = new Server(MCP_IDENTITY, { capabilities: { tools: {} }, instructions });
    server.setRequestHandler('tools/list', () => upstream.listTools());
    server.setRequestHandler('tools/call', ({ params: { name, arguments: input } }, { mcpReq: { signal } }) =>
      upstream.callTool({ name, arguments: input }, { signal, timeout: TIMEOUT_MS }),
    );
    return server;
  });
}
