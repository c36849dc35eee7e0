export type * from '../../core/platforms/types/host-state';
export type * from '../../core/platforms/types/network-state';
export type { NodeState, PartName } from '../../core/platforms/types/state';
export { refreshSnapshots } from './refresh';
export { changesSince, readSnapshots, requestSnapshots } from './store';
export type { Author, Reader, Refreshed, Snapshot, StateChange } from './types';
