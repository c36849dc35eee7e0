import { type RedactionTopic, r } from '../../../redact/notation';
import { isLikelySecret, isNotProse, looksRandom, startsUnlikeProse } from '../../../redact/values';

const DIGEST = r`(md5|sha\d{0,3}|sha-\d{1,3}|sha2 \d{3}|hmac-(md5|sha2?-?\d{1,3})|cmac-aes-128)`;
const CIPHER = r`(3?des(56)?|aes(-?\d{3}| \d{3})?)`;
const STORED_AS = r`(encrypted |clear |sha512 |scrypt |md5 |<l[evel]> \d+ )`;
const PASSWORD = '(<pa[ssword]>|<sec[ret]>)';
/** A line with "password" or "secret" contains one of these hints, however the word is abbreviated. */
const PASSWORD_HINTS = 'password|secr| pa | pas|#pas| sec ';
const ENABLE = r`<en[able]> (<al[gorithm-type]> <word> )?(<p[assword]>|<s[ecret]>)`;
/** "user" is also a word of prose, so only a user's own options may follow it. */
const USER = r`(username <word><words>|<us[ername]> <word>( (<pr[ivilege]>|<ro[le]>|<al[gorithm-type]>|view) <word>){0,3})`;
const AAA_SERVER = '(<tac[acs-server]>|<rad[ius-server]>)';
/** What may follow a secret that holds spaces. */
const AFTER_PHRASE = r`(?=<_>$| [!#]| (secret \d|port \d|timeout \d|retransmit \d|auth-port|acct-port|authentication|accounting|single-connection|role|privilege|expire)\b)`;
/** A short number is treated as the number of a key in a key chain. */
const BARE_KEY = r`(pac )?key (?!\d{1,4}[;,:.]?(\s|$))(?![=:])<secret><end>`;

/** Cisco IOS and NX-OS, Arista EOS and FRR, which share most of their grammar. */
export const ciscoSecrets: RedactionTopic = {
  rules: [
    {
      // These never occur in prose, so any word in the position of the secret is a secret.
      hints: `${PASSWORD_HINTS}|key| ke | k |idtoken`,
      patterns: [
        r`<start><nei[ghbor]> <word> <pa[ssword]> ${STORED_AS}?<type><secret>`,
        r`\b<cry[pto]> <is[akmp]> <k[ey]> <type><secret>`,
        r`<start>(tacacs|radius)-server<words> key <type><secret>`,
        r`<start>${AAA_SERVER}( <h[ost]> <word><words>)? <k[ey]> (0 |(?![5-7] ))(?!0 )<phrase>${AFTER_PHRASE}`,
        r`<start>(dot1x|mgmtuser) username <word> password 0 <phrase>${AFTER_PHRASE}`,
        r`<start>mgmtuser username <word><words> secret 0 <rest>`,
        r`\bcable shared-(secondary-)?secret (index \d+ )?<type><secret>`,
        r`\bkey \d+ -- text <secret>`,
        r`\benable (algorithm-type <word> )?(password|secret) ${STORED_AS}{0,2}<type>(?!(recovery|encryption)$)<secret><end>`,
        r`<start>(password 0|key-string( 0)?) (?!(\d{1,2}|cipher|plain|password|clear) )<rest>`,
        r`<start>username <word><words> (password|secret) \d <secret>`,
        r`\b(trust|register) idtoken <secret>`,
      ],
    },
    {
      hints: PASSWORD_HINTS,
      patterns: [
        r`\b(username|user-name) <word><words> (password|secret) ${STORED_AS}?<type><secret>`,
        r`<start>${USER} ${PASSWORD} ${STORED_AS}?<type><secret>(<end>| (<ro[le]>|<pr[ivilege]>) )`,
        r`\b<us[ername]> <word> <pr[ivilege]> \d+ ${PASSWORD} ${STORED_AS}?<type><secret>`,
        r`^\S{1,80}\(config-line\)#<_><pas[sword]> <type><rest>`,
        r`<start>username <word>( privilege \d+)? (password|secret) 0 (?!.{0,200} (role|privilege|expire) )<rest>`,
        r`\b(password|secret) ([035-9]|8a) (?!(days?|times?|attempts?|seconds?|minutes?)\b)<secret>`,
        r`\b(neighbor <word> password|<nei[ghbor]> [\da-f]{1,4}[.:][\da-f.:]{1,40} <pa[ssword]>) ${STORED_AS}?<type><secret>`,
        r`<start>(password|secret|passwd) ${STORED_AS}?<type><secret>(<end>| (encrypted|pbkdf2|level|role)\b)`,
        r`\b(isis <pa[ssword]>|(area|domain|lsp|hello)-password) (hmac-md5 |text )?${STORED_AS}?<type><secret>`,
        r`\b(ppp (chap|eap|ms-chap)|ip (ftp|http client|sftp)|vtp|aaa root|msdp) ${PASSWORD} (peer <word> )?${STORED_AS}?<type><secret>`,
      ],
      accept: (value) => value === 'password' || isNotProse(value),
    },
    {
      // A password typed in clear may hold spaces.
      hints: 'en p|en s|ena |enab',
      patterns: [
        r`<start>${ENABLE} (<l[evel]> \d+ )?[5-9] <secret>`,
        r`<start>${ENABLE} (<l[evel]> \d+ )?(0 )?(?!\d+ |${STORED_AS}|\$|\S{1,200} [!#])<rest>`,
      ],
      accept: startsUnlikeProse,
    },
    {
      // In the middle of a sentence, such as a person's request.
      hints: `${PASSWORD_HINTS}|ena |enab`,
      patterns: [
        r`\b(${ENABLE}|${USER} ${PASSWORD}) ${STORED_AS}?<type>(?<secret>\S{1,200}?)(?=[.,"'\x60]{0,2}(\s|$))`,
      ],
      accept: looksRandom,
    },
    {
      hints: 'message-d|md5',
      patterns: [r`\b<mes[sage-digest-key]> \d+ ${DIGEST} ${STORED_AS}?<type><secret>`],
    },
    {
      hints: 'snmp',
      patterns: [
        r`(\b<snmp-[server]>|<start>snmp(?= \w+ \S+( r[ow]\b|$))) <c[ommunity]> (encrypted |clear )?<type><secret>`,
        r`\bsnmp mib community-map <type><secret>`,
        r`\b<snmp-[server]> <h[ost]> <word>( (vrf <word>|<tr[aps]>|<inf[orms]>|<ve[rsion]> (1|2c?)))* (?!(vrf|<tr[aps]>|<inf[orms]>|<ve[rsion]>|use-vrf|filter[-_]vrf|source-interface) )(<word> community |community )?<type><secret>`,
        r`\b<snmp[-server]> <u[ser]><words> <a[uth]> ${DIGEST} ${STORED_AS}?<type><secret>( <p[riv]> (${CIPHER} )?${STORED_AS}?<type><secret>)?`,
      ],
    },
    {
      hints: 'community|security model',
      patterns: [
        r`^user: <secret> security model: v[12]`,
        r`<start>Community (name|index|securityname|string)<_>:<_><secret>`,
      ],
    },
    {
      hints: 'key| ke | k |#k|authentication-k',
      patterns: [
        r`\b(tacacs|radius)(-server)?<words> key <type><secret>`,
        r`\b(<tacacs-[server]>|<radius-[server]>|<start>${AAA_SERVER})<words> <k[ey]> <type><secret>`,
        r`\b(server-private|server name|client)<words> (server-)?key ([067] )<secret>`,
        r`\bserver-private<words> key <type><secret>`,
        r`\bpre-share key <type><secret>`,
        r`\bserver-key <type><secret>`,
        r`<start>(pac )?key [03-8] (?!(key-string|md5|secret|start-time)\b)<secret>`,
        r`^[-+]?\s{1,80}${BARE_KEY}`,
        r`^\S{1,80}\(config-(server-tacacs|radius-server)\)#<_><k[ey]> <type><rest>`,
        r`\b<key-s[tring]> (password |clear |cipher |plain )?<type><secret>`,
        r`\bkey config-key (password-encrypt|\d) <secret>`,
        r`\bpre-shared-key (address|hostname)<words> key <type><secret>`,
        r`(?<![=\w-])(pre-)?shared-key (?!(ckn|cak|address|hostname|ascii-text|hexadecimal|cipher|simple|[=:]) )(local |remote )?(hex )?<type><secret>`,
        r`\b<authentication-k[ey]> \d+ ${DIGEST} ${STORED_AS}?<type><secret>`,
        r`\b<authentication-k[ey]> (?!\d+ (${DIGEST}|type|value) )${STORED_AS}?<type><secret>`,
        r`\bauthentication key(-id \d+ algorithm <word> key)? <type><secret>`,
        r`\bkey-id \d+ hash-algo <word> key <secret>`,
        r`\bkey-octet-string <type><secret>`,
        r`\bsession-key (inbound|outbound) (esp|ah) \d+ (cipher <secret>( authenticator <secret>)?|(authenticator )?<secret>)`,
      ],
      accept: isNotProse,
    },
    {
      // The first line of `| include key` may have lost its indentation. OpenVPN names a file this way.
      hints: 'key',
      patterns: [r`^(?!.{0,200}\.(key|pem)\b)${BARE_KEY}`],
      accept: (value, onNetworkDevice) => /^\d+$/.test(value) || isLikelySecret(value, onNetworkDevice),
    },
    {
      hints: 'psk|wpa-',
      patterns: [
        r`\b(psk set-key|wpa-psk) (ascii|hex) <type><rest>`,
        r`<start>wpa-psk (?!(ascii|hex) )<rest>`,
      ],
    },
    {
      hints: 'authentication|encryption|stand |standb|vrrp|glbp|nhrp',
      patterns: [
        r`\b((standby|vrrp|glbp)( \d+)?( peer)? authentication|(<stand[by]>|vrrp|glbp) \d+ <au[thentication]>) (?!(ietf-)?md5 )(<t[ext]> )?<secret>`,
        r`\bnhrp <au[thentication]> <type><secret>`,
        r`<start>authentication text(, string)? <secret>`,
        r`\bauthentication mode hmac-sha-256 <type><secret>`,
        r`\b(ip rip authentication string|pim hello-authentication ah-md5) <type><secret>`,
        r`\bauthentication (ipsec )?spi \d+ ${DIGEST} <type><secret>`,
        r`\bencryption ipsec spi \d+ esp (null|<word>( \d{3})? <type><secret>) ${DIGEST} <type><secret>`,
      ],
    },
  ],
  sections: [
    {
      // Elsewhere `key 12` is the number of a key.
      hints: 'tacacs|radius',
      opens: r`^(tacacs|radius)[ -]server `,
      patterns: [r`^ key (?<secret>\d{2,})$`],
    },
  ],
};
