export { type Snmpd, silentUdpPort, startSnmpd, whyNoSnmpd } from '../../lab/snmpd';
