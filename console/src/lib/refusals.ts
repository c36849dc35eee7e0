/** Turns the API's path `freezes.0.cron` into words, counting from one: "Freeze 1, cron". */
export function placeOf(path: string, noun: string): string {
  const [, ...steps] = path.split('.');
  return (
    steps.map((step) => (/^\d+$/.test(step) ? `${noun} ${Number(step) + 1}` : step)).join(', ') || 'Value'
  );
}

/** For `catch`: throws a refusal again with its paths in words. A field that is named by `placeOf` is then marked. */
export function rethrowInWords(noun: string): (error: Error) => never {
  return ({ message }) => {
    throw new Error(
      message.replace(/(?<=^|; )(?:value|freezes|steps)[\w.-]*(?=:)/g, (path) => placeOf(path, noun)),
    );
  };
}
