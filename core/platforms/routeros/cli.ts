import { anyOf } from '../shared/patterns';
import type { Cli } from '../types/cli';

export const cli: Cli = {
  prompt: /^\[[^\]]+@(?<host>[^@]+?)\] (?:\/[\w /-]*)?(?:<SAFE)?>$/,
  display: /^[\w /-]*\b(?:print|export)\b/,
  setup: [],
  pager: /^-- \[Q quit\|D dump\|(?:\w+\|)*down(?:\|\w+)*\]$/,
  liveView: /^-- \[Q quit\|D dump\|C-z pause\]$/,
  endless: anyOf(
    /^[/:]?(?:tool[ /])?ping (?!(?:.* )?count=)/,
    /^[\w /-]*\bpr(?:i|in|int)? (?:[\w-]+ )*follow(?:-only|-strict)?(?: |$)/,
  ),
  error: anyOf(
    /^\w.* \(line \d+ column \d+\)$/,
    /^(?:bad (?:command name|parameter|argument)|syntax error|expected |missing (?:value|closing)|unknown parameter)/,
    /^(?:failure:|no such (?:item|command|argument)|input does not match|ambiguous value|not enough permissions)/,
    /^(?:invalid (?:\w+ )?value|invalid internal item|value of \S+ (?:out of range|must|should|contains))/,
    /^(?:Script Error|action timed out|item referred to|cannot run on)/,
  ),
  oneKeyQuestion: /\[y\/n\]:?$/i,
  loginQuestions: [
    { asks: /software license\? \[Y\/n\]:$/, keys: 'n' },
    { asks: /^new password>$/, keys: '\x03' },
  ],
  submode: { prompt: /\] \//, leave: '/' },
  logOut: '/quit',
  repaints: true,
  enter: '\r',
  // No colours, no probing of the terminal, 511 columns, 4098 rows.
  usernameSuffix: '+ct511w4098h',
  changing: { enter: [], leave: [], saving: 'not-needed' },
};
