import { type RedactionTopic, r } from '../notation';
import { isNotProse } from '../values';

/** Secrets on command lines, as `ps`, shell history, cron and sudo's log show them. */
export const commands: RedactionTopic = {
  rules: [
    {
      hints: 'pass|secret|token|key|community',
      patterns: [
        r`(?<!\S)--?([a-z]{1,20}-){0,3}(?<!(no|ask)-)(password|passwd|passphrase|(store|key)?pass|secret|token|(api|access|secret|auth)-?key|community)[ ](?![-<[|]|(pass|env|file):)<argument>`,
        r`\bsshpass -p<_><argument>`,
        r`-pass(in|out|word)? ["']?pass:<argument>`,
        r`\bhtpasswd -\w{0,4}b\w{0,4}( -\w{1,4})* <word> <word> <argument>`,
        r`\becho (-n )?["']?[\w.-]{1,64}:(?<secret>[^|]{1,200}?)["']?<_>\|<_>(sudo )?chpasswd`,
        r`\bwpa_passphrase <word> <argument>`,
        r`\bwifi(-sec\.psk| connect <word> password) <argument>`,
        r`\brabbitmqctl (add_user|change_password) <word> <argument>`,
      ],
      accept: isNotProse,
    },
    {
      hints: 'sudo -s|stdin',
      patterns: [
        r`\becho (-n )?(?<secret>"[^"]{1,200}"|'[^']{1,200}'|[^\s|]{1,200})<_>\|<_>(sudo -S\b|[^|]{0,200}-stdin\b)`,
      ],
    },
    {
      hints: 'curl',
      patterns: [
        r`\bcurl<words> (-[a-z]{0,4}u<_>|--(proxy-)?user[ =])("[^\s:"]{0,200}:(?<secret>[^"]{1,400})"|'[^\s:']{0,200}:(?<secret>[^']{1,400})'|[^\s:"']{0,200}:<argument>)`,
      ],
    },
    {
      hints: 'useradd|usermod|lftp',
      patterns: [r`\buser(add|mod)<words> -p <argument>`, r`\blftp<words> -u [^\s,]{1,200},<argument>`],
    },
    {
      // Not -P3306, which is the port.
      hints: 'mysql|mariadb',
      patterns: [r`\b(mysql|mariadb)[\w-]{0,12}<words> -p(?!\d{4,5}\b)<argument>`],
    },
    {
      hints: 'snmp',
      patterns: [
        r`\b(snmp(bulk)?(walk|get|getnext|set|trap|inform|table|status|df)|trapsess)<words> -c<_><argument>`,
        r`\bcheck_snmp\w{0,20}<words> -C <argument>`,
        r`\b(snmp\w{2,12}|trapsess)<words> -A (?!(MD5|SHA\S{0,4})\s)<argument>`,
        r`\b(snmp\w{2,12})<words> -a (MD5|SHA\S{0,4}) -A <argument>`,
        r`\b(snmp\w{2,12})<words> -x (DES|AES\S{0,4}) -X <argument>`,
        r`\b(snmp\w{2,12})<words> -X (?!(DES|AES\S{0,4})\s)<argument>`,
      ],
    },
    {
      hints: 'redis-cli|ldap|ipmitool|login|mongo|smbclient|sqlcmd|mosquitto_',
      patterns: [
        r`\bredis-cli<words> (-a|auth) <argument>`,
        r`\bldap(search|add|modify|delete|passwd|whoami)<words> -w (?!-)<argument>`,
        r`\b(ipmitool|sqlcmd|mosquitto_[ps]ub|(docker|podman|oc|az|registry) login|mongo(sh|dump|restore)?)<words> -p (?!-|\d{1,5}\b)<argument>`,
        r`\bsmbclient<words> -U<_>["']?[^\s%]{1,200}%<argument>`,
      ],
    },
  ],
};
