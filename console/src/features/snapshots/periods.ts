export const PERIODS = [
  { value: '1h', label: 'An hour ago' },
  { value: '1d', label: 'A day ago' },
  { value: '7d', label: 'A week ago' },
  { value: '90d', label: '90 days ago' },
];
