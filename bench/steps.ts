import { compare, inTurns } from './support';
import { type Agent, startLangGraph, startRig, startTemporalLoop, timeSteps } from './support/agents';
import { StepCost } from './support/step-cost';

const STEPS = 60;

export async function run(): Promise<void> {
  const rig = await startRig();
  const [loop, graph] = [await startTemporalLoop(rig), await startLangGraph(rig)];
  for (const agent of [rig.nocturne, loop, graph])
    await inTurns(5, { warm: () => timeSteps(rig.model, agent, STEPS) });

  const costs = { Nocturne: new StepCost(), 'the plain loop': new StepCost(), LangGraph: new StepCost() };
  const timed = (agent: Agent, cost: StepCost) => async (): Promise<number> => {
    const end = cost.begin();
    return timeSteps(rig.model, agent, STEPS).finally(() => end(STEPS));
  };
  const times = await inTurns(7, {
    ours: timed(rig.nocturne, costs.Nocturne),
    baseline: timed(loop, costs['the plain loop']),
    graph: timed(graph, costs.LangGraph),
  });
  compare('A step of 60, against a plain Temporal loop', { ...times, unit: 'ms', target: 2 });
  compare('A step of 60, against LangGraph', { ours: times.ours, baseline: times.graph, unit: 'ms' });
  for (const [name, cost] of Object.entries(costs)) cost.print(name);
}
