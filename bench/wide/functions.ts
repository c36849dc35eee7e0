import { pathOf } from '../../client';
import { createRegistry } from '../../features';
import { callableFunctions } from '../../features/scripts/step';
import type { Input } from './openapi';
import { type Group, type Pass, rowOf } from './rows';
import { recordsOf } from './values';

/** The functions that have no route. Timed are the reads that MCP offers and that wait for nothing but Postgres. */
export function unroutedFunctions(): { timed: string[]; others: string[] } {
  const registry = createRegistry();
  const timed = callableFunctions(registry, 'mcp', [])
    .filter(
      ({ route, effect, remote, right }) => !route && effect === 'read' && !remote && right !== 'administer',
    )
    .map(({ name }) => name);
  const others = registry.functions.filter(({ name, route }) => !route && !timed.includes(name));
  return { timed, others: others.map(({ name }) => name) };
}

async function ask({ user }: Pass, method: string, params: Input): Promise<string> {
  const response = await user.client.request(pathOf('mcp'), {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
  });
  const text = await response.text();
  if (!text.includes('"result"') || text.includes('"isError":true')) throw new Error(text);
  return text;
}

export const functions: Group = {
  name: 'Functions over MCP',
  limit: { ms: 200, spareMs: 2000 },
  samples: 3,
  async rows(pass) {
    const inputs: Record<string, Input> = {
      'get-observation-details': { id: 1 },
      'get-run-details': { id: recordsOf(pass).runs },
    };
    return [
      rowOf('tools/list', () => ask(pass, 'tools/list', {})),
      ...unroutedFunctions().timed.map((name) =>
        rowOf(name, () => ask(pass, 'tools/call', { name, arguments: inputs[name] ?? {} })),
      ),
    ];
  },
};
