import type { EstateNode } from '../../core/estate/objects';
import type { Context } from '../../engine/gate/operation';
import { analyzePatterns, patternsRequest } from '../logs';
import type { Section } from './sections';

const LINES_FOR_A_NODE = 4;
const SEVERE = ['emergency', 'alert', 'critical', 'error', 'warning'];

export async function describeUnusualLogs({ db, actor }: Context, nodes: EstateNode[]): Promise<Section> {
  const items: string[] = [];
  for (const node of nodes) {
    const found = await analyzePatterns(db, actor, patternsRequest.parse({ object: node.id, since: '-1h' }));
    // With nothing to compare against, no line can be called new. The severe ones stand in.
    const unusual = found.notCompared
      ? found.frequent.filter(({ severity = '' }) => SEVERE.includes(severity))
      : found.new;
    const distinct = new Map([...unusual, ...found.bursts].map((pattern) => [pattern.template, pattern]));
    for (const { app, example, template, count, last } of [...distinct.values()].slice(0, LINES_FOR_A_NODE)) {
      items.push(
        `${node.name} ${last.toISOString()} (${count}x) ${app ? `${app}: ` : ''}${example ?? template}`,
      );
    }
  }
  return { heading: 'Unusual log lines of the last hour', items, room: 900 };
}
