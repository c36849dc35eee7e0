export { approval } from './approval';
export { change } from './change';
export { chat } from './chat';
// Temporal gives the default export every workflow type that has no export of its own.
export { job as default } from './job';
export { operator } from './operator';
export { run } from './run';
export { task } from './task';
