import type { Format } from '../alert';
import { alertmanager } from './alertmanager';
import { generic } from './generic';
import { grafana } from './grafana';
import { librenmsFormat } from './librenms';
import { zabbix } from './zabbix';

export const ALERT_FORMATS: Format[] = [alertmanager, grafana, zabbix, librenmsFormat, generic];
