export { type AliasPairs, createMasker, type Masker, type MaskerOptions, restore } from './masking';
export { containsPlaceholder } from './placeholder';
export { createRedactor, type Redactor, type RedactorOptions } from './redactor';
export type { RedactionStream } from './stream';
export { redactionPattern } from './user-patterns';
