import { type RedactionTopic, r } from '../../redact/notation';
import { isNotProse } from '../../redact/values';

/**
 * Junos, as `set` commands and in braces. Its `$9$` and `$8$` strings are found by
 * core/redact/patterns/tokens.ts.
 */
export const secrets: RedactionTopic = {
  rules: [
    {
      hints: 'secret-data',
      patterns: [r`(?<secret>"[^"]{1,8192}"|[^\s";]{1,200});<_>## SECRET-DATA`],
    },
    {
      hints: 'pass|secr| sec |key|authentication-',
      patterns: [
        r`\b(encrypted|simple|authentication|privacy|pap|local|default-pap)-<pass[word]> <argument>`,
        r`\b(plain-text-password-value|(default-)?chap-secret|privacy-key|hello-authentication-key) <argument>`,
        r`\b(<pre-s[hared-key]>|key) (<as[cii-text]>|hexadecimal) <argument>`,
        r`\bauthentication-key \d+ (type <word> )?value <argument>`,
        r`\bmd5 \d+ key <argument>`,
        r`<start>set (<sy[stem]>|<acc[ess]>|<sec[urity]>|<prot[ocols]>|groups|services|event-options)<words> (<sec[ret]>|<pass[word]>|cak) (?!(format|minimum-\S+|maximum-\S+|change-type)\b)<argument><end>`,
      ],
      accept: isNotProse,
    },
    {
      hints: 'community|snmp',
      patterns: [
        r`\b(set|delete|deactivate|edit)( groups <word>)? snmp (<com[munity]>|<trap-g[roup]>) <argument>`,
        r`<start>community <argument> \{`,
        r`\bcommunity-name <argument>`,
      ],
      accept: (value) => !/^(is|to|for|on|in)$/.test(value),
    },
  ],
  sections: [
    { hints: 'snmp {', opens: r`\bsnmp \{$`, patterns: [r`<start>(community|trap-group) <argument>`] },
    {
      hints: '[edit snmp]',
      opens: r`^\[edit snmp\]`,
      lasts: r`^[-+!\s]`,
      patterns: [r`<start>(community|trap-group) <argument>`],
    },
  ],
};
