/** The functions that the sandbox gives to a script. Only text is passed in and out. */
export interface SandboxHost {
  log(line: string): void;
  /** Returns `{ ok, status, text }` as JSON. */
  call?(name: string, argumentsJson: string): string;
}

/**
 * Sets up a script's globals and runs it. This function is evaluated inside QuickJS from its own
 * source text, so it must use nothing from outside itself.
 */
export async function guest(
  host: SandboxHost,
  inputJson: string,
  script: () => Promise<unknown>,
): Promise<string> {
  const { parse, stringify } = JSON;
  const show = (value: unknown): string =>
    typeof value === 'object' && !(value instanceof Error) ? stringify(value) : String(value);
  const log = (...values: unknown[]): void => host.log(values.map(show).join(' '));

  function callText(name: string, input: unknown = {}): string {
    if (!host.call) throw new Error('This script only computes: it cannot call functions');
    if (typeof input !== 'object' || input === null || Array.isArray(input))
      throw new TypeError(`The arguments of ${name} must be an object`);
    const { ok, status, text } = parse(host.call(String(name), stringify(input)));
    if (ok) return text;
    throw Object.assign(new Error(`${name}: ${text}`), { status, output: text });
  }

  function call(name: string, input?: unknown): unknown {
    const text = callText(name, input);
    try {
      return /^[[{]/.test(text) ? parse(text) : text;
    } catch (error) {
      if (error instanceof SyntaxError) return text;
      throw error;
    }
  }

  const console = { log, info: log, warn: log, error: log, debug: log };
  Object.assign(globalThis, { input: parse(inputJson), call, callText, log, console });
  return stringify(await script()) ?? 'null';
}
