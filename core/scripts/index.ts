// To run a script that calls functions, see startScript in core/control/tasks/scripts.ts.
export { evaluateScript, syntaxErrorIn } from './evaluate';
export { findScript, scriptName } from './library';
