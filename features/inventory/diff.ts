/** The time to compute a diff grows with the square of this number. */
export const MAX_CHANGED_LINES = 5000;

interface Version {
  label: string;
  text: string;
}

/** Undefined when too many lines differ. */
export async function unifiedDiff(from: Version, to: Version): Promise<string | undefined> {
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
  // With a callback, the library works in steps and does not block the event loop.
  const patch = await new Promise<string | undefined>((callback) =>
    createTwoFilesPatch(from.label, to.label, `${from.text}\n`, `${to.text}\n`, undefined, undefined, {
      context: 3,
      maxEditLength: MAX_CHANGED_LINES,
      headerOptions: FILE_HEADERS_ONLY,
      callback,
    }),
  );
  return patch?.trimEnd();
}
