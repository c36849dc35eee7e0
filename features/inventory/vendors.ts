import { readFile } from 'node:fs/promises';

/** The IEEE hands out blocks of 36, 28 and 24 bits, the smaller ones from within the larger. */
const PREFIX_DIGITS = [9, 7, 6];

let registry: Promise<Map<string, string>> | undefined;

/** The file is read, not imported, so that the registrants' postal addresses do not stay in memory. */
async function loadRegistry(): Promise<Map<string, string>> {
  const entries: Record<string, string> = JSON.parse(await readFile(require.resolve('oui-data'), 'utf8'));
  return new Map(
    Object.entries(entries).map(([prefix, entry]) => [prefix, entry.split('\n', 1).join().trim()]),
  );
}

/** Who registered the block that holds a MAC address, or the start of one. */
export async function vendorOf(mac: string): Promise<string | null> {
  registry ??= loadRegistry();
  const vendors = await registry;
  const digits = mac.replace(/\W/g, '').toUpperCase();
  return PREFIX_DIGITS.map((length) => vendors.get(digits.slice(0, length))).find(Boolean) ?? null;
}
