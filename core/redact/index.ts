export { type AliasPairs, createMasker, restore } from './masking';
export { containsPlaceholder, replacePlaceholders, SECRET_REFERENCE, STAND_IN } from './placeholder';
export { type Concealed, createRedactor, type Redactor } from './redactor';
export type { RedactionStream } from './stream';
export { redactionPattern } from './user-patterns';
export { isEverydayWord } from './values';
