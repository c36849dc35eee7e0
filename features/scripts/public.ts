// To run a script that calls functions, see startScript in features/scripts/tasks.ts.
export { evaluateScript, syntaxErrorIn } from './evaluate';
export { findScript, scriptName } from './library';
