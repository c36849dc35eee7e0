/** A time as a datetime-local field holds it: in the browser's zone. It is empty if the text is not a time. */
export function toLocal(time: string, to: 'minutes' | 'seconds' = 'minutes'): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return '';
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, to === 'minutes' ? 16 : 19);
}
