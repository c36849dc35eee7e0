const MAX_LINE_LENGTH = 400;
const MAX_LINES = 2000;
const MIN_QUOTE_LENGTH = 12;

const FAULT =
  /\b(fail\w*|errors?|emerg\w*|fatal|panic|down|dead|inactive|idle|shutdown|refused|denied|killed|unreachable|timed? ?out|mismatch\w*|no space|out of memory)\b|\b(9\d|100)%/i;
const COMMON_WORDS = new Set(
  'the and for that this with from has have was were are not its will because should sudo'.split(' '),
);

function wordsIn(text: string): Set<string> {
  const words = text.toLowerCase().match(/\d[\d.:/]+\d|[\p{L}\d_]{3,}/gu) ?? [];
  return new Set(words.filter((word) => !COMMON_WORDS.has(word)));
}

/** The lines of a result. A result in JSON is one long line, so the texts inside it are taken instead. */
function linesOf(result: string): string[] {
  return result
    .split('\n')
    .flatMap((line) =>
      /^(\{|\[\{|\[")/.test(line)
        ? [...line.matchAll(/"((?:[^"\\]|\\.)*)"/g)].flatMap(([, text = '']) =>
            text.replaceAll('\\"', '"').split('\\n'),
          )
        : line,
    )
    .slice(0, MAX_LINES)
    .map((line) => line.replace(/\s+/g, ' ').trim())
    .filter(
      (line) => line.includes(' ') && line.length <= MAX_LINE_LENGTH && !/^(<|\[Nocturne\])/.test(line),
    );
}

/**
 * Picks the line of output that best supports a claim. A line that the claim quotes wins. Otherwise a line must share
 * words with the claim, and one that reports a fault counts for more. The line is always the device's own text.
 */
export function pickEvidenceLine<Call extends { result: string }>(
  calls: Call[],
  claim: string,
): { call: Call; line: string } | undefined {
  const claimed = wordsIn(claim);
  const flatClaim = claim.replace(/\s+/g, ' ');
  let best: { call: Call; line: string } | undefined;
  let bestScore = 2;
  for (const call of calls) {
    for (const line of linesOf(call.result)) {
      const shared = [...wordsIn(line)].filter((word) => claimed.has(word)).length;
      const isQuoted = line.length >= MIN_QUOTE_LENGTH && flatClaim.includes(line);
      const score = shared + (FAULT.test(line) ? 2 : 0) + (isQuoted ? 100 : 0);
      if (score > bestScore) [best, bestScore] = [{ call, line }, score];
    }
  }
  return best;
}
