import type { Skill } from '../../core/gate/operation';
import { metricFunctions } from './metrics';
import { snmpFunctions } from './snmp';
import { thresholdFunctions } from './thresholds';

export const skill: Skill = {
  name: 'data-collection',
  description: 'Metrics: values, history, charts, thresholds, anomalies. SNMP reads.',
  folder: __dirname,
  functions: [...metricFunctions, ...thresholdFunctions, ...snmpFunctions],
};
