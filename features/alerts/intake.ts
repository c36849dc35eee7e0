export { ALERT_FORMATS } from './formats';
export { notice, readBody } from './read-body';
export { Receiver, receipt } from './receiver';
export { reconcileAlerts } from './reconcile';
