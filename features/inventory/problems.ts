import { z } from 'zod';
import { escapeRegExp, shorten } from '../../core/common/text';

const NAMES_SHOWN = 10;

export const problems = z.array(z.object({ problem: z.string(), nodes: z.array(z.string()) }));
type Problems = z.output<typeof problems>;

/** A problem without what differs from node to node: the name, the address and the host key. */
function causeOf(node: string, problem: string): string {
  const name = escapeRegExp(node);
  const mention = new RegExp(`(?<=^|\\s)${name}(?: at \\S+(?::| port )\\d+)?(?=[:,.]?(?:\\s|$))`, 'g');
  return problem
    .replace(mention, 'the node')
    .replace(/\b(?:connect|getaddrinfo) (E[A-Z_]+) [^\s;]+/g, '$1')
    .replace(/(SHA256:|\/host-keys\/)[\w+/]+/g, '$1…')
    .replace(/(?<=^|\. )the node/g, 'The node');
}

/** Groups nodes by the cause of their problems, the largest group first. A node that is alone keeps its exact message. */
export function byProblem(outcomes: { node: string; problems: string[] }[]): Problems {
  const groups = new Map<string, { exact: string; nodes: Set<string> }>();
  for (const { node, problems } of outcomes) {
    for (const exact of problems) {
      const cause = causeOf(node, exact);
      const group = groups.get(cause) ?? { exact, nodes: new Set() };
      group.nodes.add(node);
      groups.set(cause, group);
    }
  }
  return [...groups]
    .map(([cause, { exact, nodes }]) => ({ problem: nodes.size > 1 ? cause : exact, nodes: [...nodes] }))
    .sort((a, b) => b.nodes.length - a.nodes.length);
}

export function whyNothingWasRead(failed: Problems): string {
  if (failed.length === 0)
    return 'Nothing was read: these nodes have no platform that offers it, and no SNMP login that would';
  const lines = failed.map(({ problem, nodes }) => {
    const more = nodes.length > NAMES_SHOWN ? ` and ${nodes.length - NAMES_SHOWN} more` : '';
    return `${nodes.slice(0, NAMES_SHOWN).join(', ')}${more}: ${problem}`;
  });
  return shorten(['Nothing was read.', ...lines].join('\n'), 4000);
}
