export const PLATFORMS = ['linux', 'ios', 'nxos', 'eos', 'junos', 'vrp', 'routeros', 'exos', 'frr'] as const;
export type Platform = (typeof PLATFORMS)[number];
