import { distance } from 'fastest-levenshtein';

/** Leaves out case and punctuation, so that `Core_SW1` and `core-sw1` are equal. */
export function bareName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** The name that was probably meant: one with a few other letters, or else one that holds the given name. */
export function nearestName(given: string, names: string[]): string | undefined {
  const sought = bareName(given);
  const [best] = names
    .map((name) => ({ name, bare: bareName(name), edits: distance(sought, bareName(name)) }))
    .filter(({ bare, edits }) => edits <= sought.length / 3 || (sought.length > 3 && bare.includes(sought)))
    .sort((a, b) => a.edits - b.edits);
  return best?.name;
}
