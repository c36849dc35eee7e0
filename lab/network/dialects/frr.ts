import type { Dialect } from '../types';
import { iosFamily, prompt } from './ios-family';

export const frr: Dialect = {
  interfaces: ['eth0', 'eth1', 'eth2', 'eth3'],
  ...iosFamily({
    version: ({ hostname }) => `FRRouting 9.1 (${hostname}) on Linux(6.1.0).`,
    secrets: ['password lab-vty-9Rt5', 'enable password lab-enable-3Wm8'],
    commands: [],
  }),
  greeting: '\nHello, this is FRRouting (version 9.1).\n',
  prompt: (session) => `\x1b[?2004h${prompt(session)} `,
  afterEcho: () => '\r\n\x1b[?2004l\r',
  pager: { text: '\x1b[7m--More--\x1b[27m', erase: '\r\x1b[K' },
  invalid: (_, word) => `% Unknown command: ${word}`,
  incomplete: '% Command incomplete',
};
