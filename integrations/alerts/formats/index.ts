import type { Format } from '../alert';
import { alertmanager } from './alertmanager';
import { generic } from './generic';
import { grafana } from './grafana';
import { librenms } from './librenms';
import { zabbix } from './zabbix';

export const FORMATS: Format[] = [alertmanager, grafana, zabbix, librenms, generic];
