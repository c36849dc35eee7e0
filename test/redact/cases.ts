import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { PLATFORMS } from '../../core/platforms';
import { createRedactor } from '../../core/redact';

export const key = Buffer.alloc(32, 7);
export const redactor = createRedactor({ key });

/** Placeholders without their hashes, for comparing with a text that marks its secrets «so». */
export const blanked = (text) => text.replace(/\[secret:[0-9a-f]{8}\]/g, '█');
export const unmarked = (marked) => marked.replace(/[«»]/g, '');
export const expected = (marked) => marked.replace(/«[^»]*»/g, '█');

const folder = join(__dirname, 'cases');

/** A file holds one case a line; `⏎` is a line end within a case. One named for a platform is of that platform. */
export const cases = readdirSync(folder).flatMap((file) =>
  readFileSync(join(folder, file), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => ({
      platform: PLATFORMS.find((platform) => platform === parse(file).name) ?? 'linux',
      marked: line.replaceAll('⏎', '\n'),
    })),
);
