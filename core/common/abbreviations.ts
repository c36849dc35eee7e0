/** Devices accept abbreviated keywords. `rel[oad]` stands for every spelling from `rel` to `reload`. */
export function abbreviationsOf(keyword: string): string[] {
  const [shortest = '', rest = ''] = keyword.split(/[[\]]/);
  return Array.from({ length: rest.length + 1 }, (_, length) => shortest + rest.slice(0, length));
}
