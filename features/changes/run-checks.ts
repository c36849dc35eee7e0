import {
  type Check,
  type CheckOutput,
  type CheckResult,
  comparesWithBefore,
  DENIED,
  describeCheck,
  evaluateCheck,
} from './checks';
import type { ChangeJob } from './job';
import { NodeError, type ReadOptions, readFromNode } from './reading';
import { withPlaceholders } from './secrets/filling';

type Kind = 'preChecks' | 'postChecks';

/**
 * The checks that decide about this node. In a change with steps, a check that names a node runs only once: for that
 * node if it is changed, or else for the last node.
 */
export function checksOf({ change: { plan, nodeIds }, node: { target } }: ChangeJob, kind: Kind): Check[] {
  const ownerOf = ({ node }: Check): number | undefined =>
    nodeIds.find((id) => id === node) ?? nodeIds.at(-1);
  return plan[kind].filter(
    (check) => !plan.steps || check.node === undefined || ownerOf(check) === target.id,
  );
}

export function runsElsewhere({ node: { target } }: ChangeJob, { node = target.id }: Check): boolean {
  return node !== target.id;
}

function keyOf({ node, command }: Check): string {
  return node === undefined ? command : `${node}\n${command}`;
}

export async function runChecks(job: ChangeJob, kind: Kind, options?: ReadOptions): Promise<CheckResult[]> {
  const outputs = new Map<string, CheckOutput>();
  const results: CheckResult[] = [];
  for (const check of checksOf(job, kind)) {
    const output = outputs.get(keyOf(check)) ?? (await readForCheck(job, check, options));
    outputs.set(keyOf(check), output);
    results.push(await evaluate(job, check, output, job.snapshots.outputs[keyOf(check)]));
  }
  return results;
}

/** A check that fails against its own baseline would also fail after the change, so stop before sending anything. */
export async function readBaselines(job: ChangeJob): Promise<Record<string, string>> {
  const outputs: Record<string, string> = {};
  for (const check of checksOf(job, 'postChecks').filter(comparesWithBefore)) {
    const output = await readForCheck(job, check);
    const problem = describeFailure('Reading the state for a post-check', [
      await evaluate(job, check, output, output.text),
    ]);
    if (problem) throw new NodeError(problem);
    outputs[keyOf(check)] = output.text;
  }
  return outputs;
}

async function evaluate(
  job: ChangeJob,
  check: Check,
  output: CheckOutput,
  before?: string,
): Promise<CheckResult> {
  const value =
    check.value && (await withPlaceholders(job.services.redact, job.secrets, String(check.value)));
  const other = job.checked.find(({ id }) => id === check.node);
  return {
    ...evaluateCheck({ ...check, value }, output, before),
    check: describeCheck(check, other?.name),
    nodeId: other && !job.change.nodeIds.includes(other.id) ? other.id : undefined,
  };
}

/** If another node does not answer, the check fails. That says nothing about access to the node that is changed. */
async function readForCheck(job: ChangeJob, check: Check, options?: ReadOptions): Promise<CheckOutput> {
  if (!runsElsewhere(job, check)) return readOutput(job, check.command, options);
  const target = job.checked.find(({ id }) => id === check.node);
  if (!target) return { ok: false, text: `Node ${check.node} was deleted.` };
  try {
    return await readOutput(job, check.command, { ...options, target });
  } catch (error) {
    if (!(error instanceof NodeError)) throw error;
    return { ok: false, text: error.message };
  }
}

/** Output has both streams mixed. Where it matters which is which, the command runs again for standard output alone. */
async function readOutput(job: ChangeJob, command: string, options?: ReadOptions): Promise<CheckOutput> {
  const { ok, text, exitCode } = await readFromNode(job, command, options);
  if (exitCode === undefined || (ok && !DENIED.test(text))) return { ok, text };
  const again = await readFromNode(job, command, { target: options?.target, stdoutOnly: true });
  return { ok, text, stdout: again.exitCode === undefined ? '' : again.text };
}

/**
 * A reason may quote output, and all who can read the changed nodes see this text in the change's outcome. So the reason
 * from any other node stays in the check's result, which needs the right to read that node too.
 */
export function describeFailure(what: string, results: CheckResult[]): string | undefined {
  const failed = results.find(({ passed }) => !passed);
  const reason = failed?.reason && !failed.nodeId ? ` ${failed.reason}.` : '';
  return failed && `${what} failed: ${failed.check}.${reason}`;
}
