import { type RedactionTopic, r } from '../notation';

const LABEL = r`([A-Z\d]{1,12} ){0,3}(PRIVATE KEY( BLOCK)?|OpenVPN Static key V1|OpenVPN tls-crypt-v2 \w+ key)`;
const BEGIN = r`BEGIN ${LABEL}<_>-{4,5}`;

/**
 * A line of a key's body. It may stand alone, be quoted, be in a diff or, if it is long, follow a log or grep
 * prefix.
 */
const BODY = r`(^[\s"'>#-]{0,80}([\w-]{0,80}[./][\w./-]{1,200}:)?(\d{1,9}[\t:-])?(?<secret>[a-z\d+/=\ue000]+)|\]: (?<secret>[a-z\d+/]{4,40}={0,2})|[\s:-](?<secret>[a-z\d+/\ue000]{40,100}={0,2}|[a-z\d+/]{2,40}={1,2}))(\\n)?["',\s+$]{0,8}$`;

/**
 * Private keys. A body ends at the first line that does not belong to it, so a truncated key hides no later
 * text.
 */
export const keys: RedactionTopic = {
  rules: [
    {
      // On one line, with spaces or `\n` where its line ends were.
      hints: 'begin ',
      patterns: [r`${BEGIN}(\\[rn]|\s){0,8}(?<secret>[a-z\d+/]([a-z\d+/=\s\\:,]|-(?!-)){15,16384})`],
    },
    {
      // Keys without BEGIN and END lines: OpenSSH (by its first bytes), age and WireGuard.
      hints: 'b3blbnnzac1rzxktdje|age-secret-key|key:',
      patterns: [
        r`(?<secret>b3BlbnNzaC1rZXktdjE[a-z\d+/=]+|AGE-SECRET-KEY-1\w+)`,
        r`\b(private|preshared) key: (?<secret>[a-z\d+/]{43}=)`,
      ],
    },
    { hints: 'private-mac', patterns: [r`^Private-MAC: <secret>`] },
  ],
  sections: [
    {
      hints: 'begin ',
      opens: r`${BEGIN}(\\n)?["',\s+$]{0,8}$`,
      lasts: r`${BODY}|\b(Proc-Type|DEK-Info|Version|Comment): |\]:<_>$|^\$$`,
      patterns: [BODY],
    },
    { hints: 'private-lines', opens: r`^<_>Private-Lines: \d+$`, lasts: BODY, patterns: [BODY] },
  ],
};
