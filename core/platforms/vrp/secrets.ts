import { type RedactionTopic, r } from '../../redact/notation';
import { isNotProse } from '../../redact/values';

/** Huawei VRP. */
export const secrets: RedactionTopic = {
  rules: [
    {
      hints: '%^%#|%@%@|%$%$|%#%#|@%@%|%+%#',
      patterns: [r`(?<secret>(%\^%#|%@%@|%\$%\$|%#%#|@%@%|%\+%#)\S{4,})`],
    },
    {
      hints: 'cipher|simple|plain| ci | cip| si | sim| irr',
      patterns: [
        r`\b(<pa[ssword]>|(pre-)?<sha[red-key]>|key-string|key|string-key|hex-key)( level \d+)? (<irr[eversible-cipher]>|<ci[pher]>|<si[mple]>|plain) (?<secret>"[^"]{0,400}"(?!\S)|\S+)`,
        r`\b(authentication|privacy)-mode<words> (cipher|plain|simple(?! (cipher|plain) )) (?<secret>\S+)`,
        r`\b(hwtacacs|radius)(-server)?<words> cipher (?<secret>\S+)`,
      ],
      accept: isNotProse,
    },
    {
      hints: 'snmp',
      patterns: [
        r`\b(<snmp-[agent]>|<start>snmp) <c[ommunity]> (<r[ead]>|<w[rite]>) (<ci[pher]> |<si[mple]> )?(?<secret>\S+)`,
        r`\bsnmp-agent target-host<words> securityname (cipher )?(?<secret>\S+)(?!\S| v3\b)`,
        r`\bsnmp-agent usm-user<words> authentication-mode <word> (cipher )?<secret>( privacy-mode <word> (cipher )?<secret>)?`,
      ],
    },
    {
      hints: 'authentication-mode',
      patterns: [
        r`\bauthentication-mode (md5|hmac-md5|hmac-sha256) (usual |key-id )?(\d{1,3} )?(?!(cipher|plain|usual|nonstandard|key-id|\d{1,3})\b)<secret>`,
      ],
    },
    {
      hints: 'pass-phrase',
      patterns: [r`\b(psk|sae|wep-\d{2,3}) pass-phrase (cipher |simple )?<secret>`],
      accept: isNotProse,
    },
  ],
};
