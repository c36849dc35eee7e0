export { approval } from './approval';
export { chat } from './chat';
export { notification } from './notification';
export { operator } from './operator';
export { poll } from './poll';
export { run } from './run';
export { task } from './task';
export { upkeep } from './upkeep';
