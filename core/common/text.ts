/** Postgres refuses NUL and half a surrogate pair; devices and models send both. */
export function storable(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\uFFFD');
}

/** Like `text.slice`, but never splits a surrogate pair. Adjacent slices still join up. */
export function sliceWhole(text: string, start: number, end = text.length): string {
  const boundary = (index: number): number =>
    (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
  return text.slice(boundary(start), boundary(end));
}

export function shorten(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${sliceWhole(text, 0, maxLength - 1)}…`;
}

export function pluralize(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
}

/** Quotes any text as one word for a POSIX shell. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** A pattern that matches exactly this text. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
