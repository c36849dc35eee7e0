import { type RedactionTopic, r } from '../notation';
import { isNotProse } from '../values';

/** Files of Linux services that have a grammar of their own. */
export const servicePatterns: RedactionTopic = {
  rules: [
    {
      // snmpd.conf and snmptrapd.conf
      hints: 'community|com2sec|sink|createuser',
      patterns: [
        r`<start>(r[ow]community6?|trapcommunity|defcommunity|authcommunity <word>) <secret>`,
        r`<start>com2sec6? (-Cn <word> )?<word> <word> <secret>`,
        r`<start>(trap2?|inform)sink <word> <secret>`,
        r`<start>createUser (-e <word> )?<word> (MD5|SHA\S{0,4}) <secret>( (DES|AES\S{0,4})( <secret>)?)?`,
      ],
    },
    {
      // Redis, keepalived, OpenLDAP, nslcd, HAProxy, netrc, GRUB, msmtp, fetchmail
      hints: 'pass|masterauth|rootpw|bindpw|stats auth',
      patterns: [
        r`\b(requirepass|masterauth|auth_pass|rootpw|bindpw|def(auth|priv)?passphrase|insecure-password) (--\w+ )?(?![=:] )<secret>`,
        r`\bsentinel auth-pass <word> <secret>`,
        r`\bstats auth [^\s:]{1,200}:<secret>`,
        r`\b(machine|login) <word> password <secret>`,
        r`<start>\w{1,40}_(password|passwd|passphrase) (?![=:])<secret><end>`,
      ],
      accept: isNotProse,
    },
    {
      // Redis's access control lists
      hints: ' on >| on #| on sanitize',
      patterns: [r`\b(set)?user <word> on<words> [>#](?<secret>\S+)`],
    },
    {
      // ipsec.secrets
      hints: 'psk|eap|xauth',
      patterns: [r`:<_>(PSK|EAP|XAUTH) (?<secret>"[^"]{1,400}"|\S{1,400}$)`],
    },
    {
      // BIND and ISC DHCP keys, BIRD
      hints: 'secret|password',
      patterns: [r`\b(secret|password) (?<secret>"[^"]{1,400}")<_>[;{]`],
    },
    {
      // SQL
      hints: 'identified|password',
      patterns: [
        r`\bidentified (with <word> )?(by|as) (password )?(?<secret>'[^']{1,400}'|"[^"]{1,400}")`,
        r`\b(with|encrypted|login|role <word>|user <word>) password (?<secret>'[^']{1,400}')`,
        r`\bpassword\((?<secret>'[^']{1,400}')\)`,
      ],
    },
    {
      // PostgreSQL's and PgBouncer's hashes
      hints: 'md5',
      patterns: [r`\b(?<secret>md5[a-f\d]{32})\b`],
    },
    {
      // .pgpass, known by its port
      hints: ':543|:643|:*:',
      patterns: [
        r`<start>[\w.*/-]{1,200}:([56]43\d|\*):[a-z_*][\w*-]{0,63}:[a-z_*][\w.@*-]{0,63}:(?<secret>\S+)$`,
      ],
    },
    {
      // ppp's chap-secrets and pap-secrets
      hints: ' * |\t*\t|pptpd|l2tpd',
      patterns: [
        r`^"?[a-z][\w.@-]{0,80}"? (\*|pptpd|x?l2tpd) (?<secret>"[^"]{1,200}"|\S{4,200})( (\*|[\d.]{7,15}))?$`,
      ],
    },
    {
      // Postfix's sasl_passwd
      hints: ']:587|]:465|]:25',
      patterns: [r`^\[[\w.-]{1,200}\]:\d+ [^\s:]{1,200}:(?<secret>\S+)$`],
    },
    {
      // A DES hash in shadow, which has no prefix to know it by
      hints: ':99999:',
      patterns: [r`^[\w.-]{1,64}:!{0,2}(?<secret>[\w./]{13}):\d*:`],
    },
    {
      // ntp.keys and chrony.keys
      hints: 'md5|sha1|sha256',
      patterns: [r`^\d{1,5} (MD5|SHA1|SHA256) (HEX:|ASCII:)?(?<secret>\S{6,200})(?=$| #)`],
    },
  ],
};
