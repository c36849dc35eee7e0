/** How Nocturne introduces itself, as a client and as a server. The version is the HTTP API's. */
export const MCP_IDENTITY = { name: 'nocturne', version: '1' };
