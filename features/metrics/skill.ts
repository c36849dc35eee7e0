import type { Skill } from '../../engine/gate/operation';
import { metricFunctions } from './functions/metrics';
import { snmpFunctions } from './functions/snmp';
import { thresholdFunctions } from './functions/thresholds';

export const skill = {
  name: 'data-collection',
  description: 'Metrics: values, history, charts, thresholds, anomalies. SNMP reads.',
  folder: __dirname,
  functions: [...metricFunctions, ...thresholdFunctions, ...snmpFunctions],
} satisfies Skill;
