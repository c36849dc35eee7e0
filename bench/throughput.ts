import { compare, type InstantModel, inTurns } from './support';
import {
  type Agent,
  readNote,
  startHolmes,
  startLangGraph,
  startRig,
  startTemporalLoop,
} from './support/agents';
import { StepCost } from './support/step-cost';

const RUNS = 50;
const STEPS = 500;

/** Times the steps that come after all runs have begun. Returns the milliseconds for each. */
async function timeBusySteps(model: InstantModel, agent: Agent, cost: StepCost): Promise<number> {
  let [runs, steps, began, took] = [0, 0, 0, 0];
  let end = (_steps: number): void => {};
  model.script = (body) => {
    // The key of the last note that a run read says how far it is.
    const at = body.lastIndexOf('step-');
    const step = Number(/^step-(\d+)/.exec(body.toString('utf8', at, at + 10))?.[1] ?? 0);
    if (step === 0 && ++runs === RUNS) {
      end = cost.begin();
      began = performance.now();
    } else if (began && ++steps === STEPS) {
      took = performance.now() - began;
      end(STEPS);
    }
    return took ? { text: 'Done.' } : { calls: [readNote(step + 1)] };
  };
  await agent.run(RUNS);
  if (!took) throw new Error(`Only ${runs} runs began, and they made ${steps} steps`);
  return took / STEPS;
}

export async function run(): Promise<void> {
  const rig = await startRig();
  const agents = {
    Nocturne: rig.nocturne,
    'a plain Temporal loop': await startTemporalLoop(rig),
    LangGraph: await startLangGraph(rig),
    HolmesGPT: await startHolmes(rig),
  };
  const sides = Object.entries(agents).map(([name, agent]) => ({ name, agent, cost: new StepCost() }));
  for (const { agent } of sides) await timeBusySteps(rig.model, agent, new StepCost());

  const { Nocturne: ours = 0, ...baselines } = await inTurns(
    3,
    Object.fromEntries(
      sides.map(({ name, agent, cost }) => [name, () => timeBusySteps(rig.model, agent, cost)]),
    ),
  );
  for (const [name, baseline] of Object.entries(baselines)) {
    const target = name.includes('Temporal') ? 2 : undefined;
    compare(`A step with ${RUNS} runs at once, against ${name}`, { ours, baseline, unit: 'ms', target });
    console.log(
      `  That is ${(1000 / ours).toFixed(0)} steps a second against ${(1000 / baseline).toFixed(0)}`,
    );
  }
  for (const { name, cost } of sides) cost.print(name);
}
