import type { Alert } from './flows';
import type { Device } from './topology';

/** The task. Every candidate gets these words, and then is told how to give its finding. */
export function questionFor(alerts: Alert[]): string {
  return [
    'Monitoring has raised this:',
    ...alerts.map(({ name, message }) => `- ${name}: ${message}`),
    'Find the root cause, and change nothing. There may be more than one, or none if the alert is false. ' +
      'For each, give the node, the component and the kind of cause.',
  ].join('\n');
}

/** What a candidate with only SSH is told about the network. */
export function nodeList(devices: Device[]): string {
  const names = (platform: Device['platform']): string =>
    devices.flatMap((device) => (device.platform === platform ? device.name : [])).join(', ');
  return `Routers (FRR on Linux): ${names('frr')}.\nLinux hosts: ${names('linux')}.`;
}
