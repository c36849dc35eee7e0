export { type AliasPairs, createMasker, type Masker, type MaskerOptions, restore } from './masking';
export { containsPlaceholder, replacePlaceholders } from './placeholder';
export { type Concealed, createRedactor, type Redactor, type RedactorOptions } from './redactor';
export type { RedactionStream } from './stream';
export { redactionPattern } from './user-patterns';
