import { createScanner } from './scanner';
import { type Finder, findThrough } from './spans';
import { CONTINUATION, findInTerminalWraps, findKeyTails } from './wraps';

/** JSON inside JSON strings is followed this far. */
const MAX_NESTING = 4;

/** Finds what the built-in patterns describe, however it is wrapped. It takes the parts of one text in order. */
export function createFinder(onNetworkDevice: boolean, nesting = 0): Finder {
  const findNested: Finder = (text) =>
    nesting < MAX_NESTING
      ? createFinder(onNetworkDevice, nesting + 1)(text)
      : createScanner(onNetworkDevice)(text);
  const scan = createScanner(onNetworkDevice, findNested);

  return (text) => [
    ...findThrough(text, CONTINUATION, scan),
    ...findInTerminalWraps(text, (line) => createScanner(onNetworkDevice, findNested)(line)),
    ...findKeyTails(text),
  ];
}
