import { counted } from '../../core/common/text';
import type { Target } from '../../core/gate/operation';

export interface NodeResult {
  target: Target;
  status: 'ok' | 'failed' | 'unreached';
  text: string;
}

const HEADINGS = { unreached: 'No answer from', failed: 'Failed on', ok: 'Output of' };
const NAMES_OF_MAJORITY = 5;

/**
 * One entry for each distinct output. Failures and the odd ones out come first and are named in full;
 * the largest group that succeeded is simply everyone else.
 */
export function summarise(results: NodeResult[]): string {
  const groups = new Map<string, NodeResult & { names: string[] }>();
  for (const result of results) {
    const text = withoutOwnName(result);
    const key = `${result.status} ${text}`;
    const group = groups.get(key) ?? { ...result, text, names: [] };
    group.names.push(result.target.name);
    groups.set(key, group);
  }

  const rank = ({ status }: NodeResult): number => Object.keys(HEADINGS).indexOf(status);
  const ordered = [...groups.values()].sort((a, b) => rank(a) - rank(b) || a.names.length - b.names.length);
  const entries = ordered.map(({ status, names, text }, index) => {
    const isMajority = status === 'ok' && index === ordered.length - 1 && names.length > NAMES_OF_MAJORITY;
    const listed = isMajority
      ? `${names.slice(0, NAMES_OF_MAJORITY).join(', ')} and all not named above`
      : names.join(', ');
    return `## ${HEADINGS[status]} ${counted(names.length, 'node')}: ${listed}\n${text}`;
  });
  const total = `${counted(results.length, 'node')}, ${counted(groups.size, 'distinct result')}. <node> stands for a node's own name.`;
  return [total, ...entries].join('\n\n');
}

/** A node's own name would make every output differ. Inside a longer name it is left alone. */
function withoutOwnName({ target, text }: NodeResult): string {
  const [first = '', ...rest] = text.split(target.name);
  return rest.reduce((sofar, part) => {
    const standsAlone = !/[\w.-]/.test(sofar.at(-1) ?? '') && !/^([\w-]|\.\d)/.test(part);
    return sofar + (standsAlone ? '<node>' : target.name) + part;
  }, first);
}
