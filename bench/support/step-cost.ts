import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;

type CpuMs = Record<'agent' | 'Temporal' | 'Postgres' | 'model', number>;

function statusOf(pid: string): { pid: string; name: string; parent?: string; ticks: number }[] {
  try {
    const [, name = '', rest = ''] = /\((.*)\) (.*)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? [];
    const fields = rest.split(' ');
    const ticks = fields.slice(11, 15).reduce((sum, part) => sum + Number(part), 0);
    return [{ pid, name, parent: fields[1], ticks }];
  } catch {
    // It has just ended, so its time goes to its parent.
    return [];
  }
}

/** The CPU time of this process, which is the model's server, and of all below it, as Linux counts it. */
function cpuSoFar(): CpuMs {
  const all = readdirSync('/proc').filter(Number).flatMap(statusOf);
  const total = { agent: 0, Temporal: 0, Postgres: 0, model: 0 };
  const family = statusOf(String(process.pid));
  for (const [index, { pid, name, ticks }] of family.entries()) {
    const part = name === 'temporal' ? 'Temporal' : name === 'postgres' ? 'Postgres' : 'agent';
    total[index === 0 ? 'model' : part] += TICK_MS * ticks;
    family.push(...all.filter(({ parent }) => parent === pid));
  }
  return total;
}

/** Sums CPU time over several stretches of steps, and says where that of one step went. */
export class StepCost {
  private readonly total: CpuMs = { agent: 0, Temporal: 0, Postgres: 0, model: 0 };
  private steps = 0;

  /** Returns the function that ends the stretch. */
  begin(): (steps: number) => void {
    this.add(-1);
    return (steps) => {
      this.add(1);
      this.steps += steps;
    };
  }

  print(name: string): void {
    if (process.platform !== 'linux') return;
    const parts = Object.entries(this.total).map(([part, ms]) => `${part} ${(ms / this.steps).toFixed(1)}`);
    console.log(`CPU for a step of ${name}, in ms: ${parts.join(', ')}`);
  }

  private add(sign: 1 | -1): void {
    if (process.platform !== 'linux') return;
    const now = cpuSoFar();
    for (const part of Object.keys(now) as (keyof CpuMs)[]) this.total[part] += sign * now[part];
  }
}
