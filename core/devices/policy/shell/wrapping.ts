import { quote, read, type Verdict, write } from '../verdict';
import { type Arg, isLiteral, type ProgramCall, texts } from './call';
import { listed, type Parsed, parseOptions, type Syntax } from './options';

/**
 * Classifies the command that a program runs. Returns the verdict on the program itself, or undefined if it
 * runs nothing.
 */
export type Wrapper = (call: ProgramCall) => Verdict | undefined;

const handsOn = ({ name }: ProgramCall): Verdict => read(`${quote(name)} only runs the command after it.`);
const joined = (args: Arg[]): Arg => ({
  text: texts(args).join(' '),
  kind: args.every(isLiteral) ? 'literal' : 'unknown',
});

/** Passes a wrapper whose own words, which end where `command` starts, are all known to be harmless. */
export function checkOwnWords(
  call: ProgramCall,
  syntax: Syntax,
  { options }: Parsed,
  command: Arg[],
): Verdict {
  const stranger = options.find(
    ({ name }) => listed(syntax.writes, name) || !(listed(syntax.flags, name) || listed(syntax.values, name)),
  );
  if (stranger) return write(`${quote(call.name)} is not known to be harmless with ${quote(stranger.name)}.`);
  if (call.args.slice(0, call.args.length - command.length).every(isLiteral)) return handsOn(call);
  return write(`What ${quote(call.name)} runs depends on an argument that is only known when it runs.`);
}

function runWithVariables(call: ProgramCall, command: Arg[]): void {
  const start = command.findIndex((arg) => !/^\w+=/.test(arg.text));
  for (const arg of start < 0 ? command : command.slice(0, start)) {
    const [name = '', ...value] = arg.text.split('=');
    call.assign(name, { ...arg, text: value.join('=') });
    if (!isLiteral(arg)) call.report(write(`The value given to ${quote(name)} could split into a command.`));
  }
  if (start >= 0) call.run(command.slice(start));
}

/** A program that runs the rest of its arguments, after `skip` operands of its own. */
export function prefix(syntax: Syntax, skip = 0): Wrapper {
  return (call) => {
    const parsed = parseOptions(call.args, syntax, 0);
    const command = parsed.operands.slice(skip);
    if (command.length === 0) return undefined;
    runWithVariables(call, command);
    return checkOwnWords(call, syntax, parsed, command);
  };
}

/** A wrapper that is a write in itself. What it runs is still classified, as that may be dangerous. */
export function writingWrapper(effect: string, wrapper: Wrapper): Wrapper {
  return (call) => {
    wrapper(call);
    return write(`${quote(call.name)} ${effect}.`);
  };
}

/** A program that joins its operands into a line for a shell. */
export function viaShell(syntax: Syntax, skip = 0): Wrapper {
  return (call) => {
    const parsed = parseOptions(call.args, syntax, skip);
    const command = parsed.operands.slice(skip);
    if (command.length === 0) return undefined;
    call.runScript(joined(command));
    return checkOwnWords(call, syntax, parsed, command);
  };
}
