import { Refusal } from '../../../core/common/errors';
import type { Platform } from '../../../core/platforms';
import { SECRET_REFERENCE, STAND_IN } from '../../../core/redact';
import { type ChangePlan, worksOf } from '../plan';

/** From the fewest characters to the most. A value that fits a shell fits everywhere. */
const FITS = ['shell', 'cli', 'file'] as const;
export type Fit = (typeof FITS)[number];

const HARMLESS = {
  shell: { pattern: /^\w[\w.,:@%+=/-]*$/, words: 'letters, digits and _ . , : @ % + = / -' },
  cli: {
    pattern: /^[\w$][\w.,:@%+=/$!#*&^~-]*$/,
    words: 'letters, digits and _ . , : @ % + = / - $ ! # * & ^ ~',
  },
};

export interface SecretInfo {
  name: string;
  fits: Fit;
  updatedAt: Date;
  usable: boolean;
}

export function fitOf(value: string): Fit {
  return FITS.find((fit) => fit === 'file' || HARMLESS[fit].pattern.test(value)) ?? 'file';
}

export function referenceTo(name: string): string {
  return `{{secret:${name}}}`;
}

function namesIn(text: string): string[] {
  return [...new Set([...text.matchAll(SECRET_REFERENCE)].map(([, name = '']) => name))];
}

export function secretNamesOf(plan: ChangePlan): string[] {
  const works = worksOf(plan).map(({ work }) => [work.commands, work.rollback, work.files]);
  return namesIn(JSON.stringify([works, plan.preChecks, plan.postChecks]));
}

export function holdsSecret(text: string): boolean {
  return text.search(STAND_IN) >= 0;
}

/** For the command policy, which judges a line as if each secret were an ordinary word. */
export function withPlainWords(text: string): string {
  return text.replace(STAND_IN, 'secret');
}

/** A secret that the user may not use is refused in the same words as one that does not exist. */
export function requireUsable(plan: ChangePlan, secrets: SecretInfo[]): void {
  const denied = secretNamesOf(plan).find(
    (name) => !secrets.some((secret) => secret.name === name && secret.usable),
  );
  if (denied) throw new Refusal('forbidden', `There is no secret named ${denied} that you may use`);
}

/** `platform` is that of a command. Text for a file has none. */
export function validateReferences(
  field: string,
  text: string,
  secrets: SecretInfo[],
  platform?: Platform,
): void {
  const marked = text.replace(SECRET_REFERENCE, '\ue000');
  if (/\{\{\s*secret\s*:/i.test(marked))
    throw new Refusal('invalid', `${field}: Write a secret as {{secret:name}}`);
  // The redactor finds a short value only as a whole word.
  if (/[a-z0-9\ue000]\ue000|\ue000[a-z0-9]/i.test(marked))
    throw new Refusal(
      'invalid',
      `${field}: A secret cannot be joined to a letter, a digit or another secret`,
    );
  if (!platform) return;
  const needed = platform === 'linux' || platform === 'routeros' ? 'shell' : 'cli';
  const names = namesIn(text);
  const unfit = secrets.find(
    ({ name, fits }) => names.includes(name) && FITS.indexOf(fits) > FITS.indexOf(needed),
  );
  if (unfit) {
    throw new Refusal(
      'invalid',
      `${field}: The value of ${unfit.name} could change the meaning of a command on ${platform}. There it must begin with a letter or a digit, and hold only ${HARMLESS[needed].words}`,
    );
  }
}
