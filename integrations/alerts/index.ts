export type { Format } from './alert';
export { FORMATS } from './formats';
export { notice, readBody } from './read-body';
export { reconcileAlerts } from './reconcile';
export { receipt, storeAlerts } from './store';
