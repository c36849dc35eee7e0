import { type RedactionTopic, r } from '../../redact/notation';
import { isNotProse } from '../../redact/values';

/** Extreme EXOS. */
export const secrets: RedactionTopic = {
  rules: [
    {
      hints: ' acc | acco',
      patterns: [
        r`\b<cr[eate]> <acc[ount]> (<ad[min]>|<us[er]>|lawful-intercept) <word> (encrypted )?<secret>`,
        r`\b<con[figure]> <acc[ount]> <word> (password encrypted|<pass[word]>|encrypted) <secret>`,
      ],
    },
    {
      hints: 'snmp',
      patterns: [
        r`\bsnmp (<a[dd]>|<d[elete]>) <c[ommunity]> (<reado[nly]>|<readw[rite]>) (encrypted |hex )?<secret>`,
        r`\bsnmp add trapreceiver<words> community (encrypted |hex )?<secret>`,
        r`\bsnmpv3 (add|delete) community (encrypted |hex )?<secret>( (encrypted )?name (encrypted |hex )?<secret>)?`,
        r`\bsnmpv3 add user<words> authentication (md5|sha\S{0,4}) (auth-encrypted |localized-key |hex )*<secret>`,
        r`\bsnmpv3 add user<words> privacy (3?des |aes |128 |192 |256 |privacy-encrypted |localized-key |hex )*<secret>`,
      ],
    },
    {
      hints: 'configure|create|shared-s|pass',
      patterns: [
        r`\b(<con[figure]>|<cr[eate]>) <word><words> (<shared-s[ecret]>|simple-?password) (encrypted )?<secret>`,
        r`\b<con[figure]> (bgp|msdp|isis|mlag|vrrp|ldap)<words> (<pass[word]>|key) (encrypted )?<secret>`,
        r`\bconfigure (ospf|rip|isis)<words> authentication (encrypted )?(md5 \d+|hmac-md5|simple) (encrypted )?<secret>`,
        r`\bcreate ntp key \d+ <word> (encrypted )?<secret>`,
        r`\bcreate netlogin local-user <word> (encrypted )?<secret>`,
        r`\b(configure|create) <word><words> encrypted (?<secret>"[^"]{1,400}")`,
      ],
      accept: isNotProse,
    },
  ],
};
