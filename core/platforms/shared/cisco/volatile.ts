export const CISCO_VOLATILE_LINES = [
  /^Building configuration/,
  /^Current configuration ?:/,
  /^! ?(?:Last configuration|NVRAM config|No configuration change|Time:|Running configuration last done)/,
  /^! ?Startup.config (?:last modified|saved) at/,
];
