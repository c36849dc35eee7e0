import { createContext, runInContext } from 'node:vm';

let context: object | undefined;

/**
 * Returns the result of synchronous work, or undefined if it used more than `limitMs` of CPU time. Only `vm`
 * can interrupt a regular expression or a library. The work may be restarted, so it must be pure.
 */
export function withinCpuLimit<Result>(limitMs: number, work: () => Result): Result | undefined {
  context ??= createContext({});
  const start = process.cpuUsage();
  // `vm` measures wall-clock time, which also passes while a busy machine keeps the process waiting.
  for (let timeout = Math.ceil(limitMs); ; timeout *= 2) {
    try {
      return runInContext('work()', Object.assign(context, { work }), { timeout });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    }
    const { user, system } = process.cpuUsage(start);
    if ((user + system) / 1000 > limitMs * 0.8) return undefined;
  }
}
