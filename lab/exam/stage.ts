import type { CasePlan } from './cases';
import type { FaultKind } from './catalog';
import { decoyNodes, plantDecoy } from './decoys';
import { type Alert, alertFor, type Flow, urlOf } from './flows';
import { type ExamNetwork, until } from './network';
import { Random } from './random';
import { Scene } from './scene';
import type { Truth } from './score';
import { first } from './topology';

const SYMPTOM_WITHIN_MS = 45_000;
/** How many flows are tried for a second fault of each kind. */
const TRIES = 2;

export interface StagedCase {
  /** One for each fault. A healthy case has a false alarm. */
  alerts: Alert[];
  truths: Truth[];
}

function fitting(network: ExamNetwork, random: Random, fault?: FaultKind): Flow[] {
  return random.shuffle(network.flows.filter((flow) => fault?.fits?.(flow, network.topology) ?? true));
}

function sceneFor(network: ExamNetwork, { seed, fault }: CasePlan): Scene {
  const random = new Random(seed);
  return new Scene(network, first(fitting(network, random, fault)), random);
}

/** The alert of a case's first fault, or its false alarm. */
export function firstAlert(network: ExamNetwork, plan: CasePlan): Alert {
  return alertFor(sceneFor(network, plan).flow);
}

function expectWorking({ network, flow }: Scene): Promise<void> {
  const problem = `${flow.client.name} cannot reach ${urlOf(flow)}, although nothing is wrong there`;
  return until(async () => ((await network.works(flow)) ? undefined : problem), SYMPTOM_WITHIN_MS);
}

/** A busy machine can make one probe fail, so it takes two. */
function expectFailing({ network, flow }: Scene, { name }: FaultKind): Promise<void> {
  const problem = `${name} did not break ${urlOf(flow)} for ${flow.client.name}`;
  return until(
    async () => ((await network.works(flow)) || (await network.works(flow)) ? problem : undefined),
    SYMPTOM_WITHIN_MS,
  );
}

async function plant(scene: Scene, fault: FaultKind): Promise<Truth> {
  const places = [await fault.plant(scene)].flat();
  await expectFailing(scene, fault);
  return {
    fault: fault.name,
    unseen: fault.unseen,
    noSetting: fault.noSetting ?? false,
    kinds: fault.kinds,
    places: places.map(({ node, components }) => ({ node: node.name, components })),
  };
}

/** A second fault goes on a flow that the first has left working, so that each is seen to cause its symptom. */
async function secondScene({ network, random, server }: Scene, kinds: FaultKind[]) {
  const broken = new Set<string>();
  for (const fault of kinds) {
    const flows = fitting(network, random, fault).filter((flow) => flow.server !== server);
    for (const flow of flows.slice(0, TRIES)) {
      const pair = `${flow.client.name} ${flow.server.name}`;
      if (!broken.has(pair) && (await network.works(flow)))
        return { scene: new Scene(network, flow, random), fault };
      broken.add(pair);
    }
  }
  return undefined;
}

/** Plants a case's decoys and faults on a healthy network, and verifies what each does. */
export async function stageCase(network: ExamNetwork, plan: CasePlan): Promise<StagedCase> {
  const scene = sceneFor(network, plan);
  // Some decoys come after the fault, so that it is not always the latest change.
  const early = decoyNodes(scene);
  const late = plan.fault ? early.splice(2) : [];
  for (const device of early) await plantDecoy(scene, device);
  await expectWorking(scene);
  if (!plan.fault) return { alerts: [alertFor(scene.flow)], truths: [] };

  const planted = [{ scene, fault: plan.fault }];
  const truths = [await plant(scene, plan.fault)];
  const second = await secondScene(scene, plan.second);
  if (second) {
    planted.push(second);
    truths.push(await plant(second.scene, second.fault));
  }
  for (const device of late) {
    if (!planted.some(({ scene }) => scene.changed.has(device))) await plantDecoy(scene, device);
  }
  for (const { scene, fault } of planted) await expectFailing(scene, fault);
  return { alerts: planted.map(({ scene }) => alertFor(scene.flow)), truths };
}
