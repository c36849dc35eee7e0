// To run a script that calls functions, see startScript in core/control/tasks/scripts.ts.
export { type Evaluation, evaluate, scriptSource, syntaxErrorIn } from './evaluate';
export { findScript, type LibraryScript, scriptName } from './library';
