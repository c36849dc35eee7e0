import { type RedactionTopic, r } from '../notation';
import { isInstruction, isState, looksRandom, startsUnlikeProse } from '../values';

const KEY_KINDS =
  'api|access|secret|private|priv|shared|auth|authentication|encryption|signing|master|license|account|app|client|session|routing|integration|service|md5|wep|tsig|radius|tacacs|admin|deploy|hmac|jwt|ssh|unseal';

/** How the name of a secret setting ends. `PWD`, `proxy_pass`, `public-key` and the like are not among them. */
const NAME = r`((?<!(no|permitempty|use|ask|has|show|change|invalid|failed|bad)[_-]?)(pass(word|wd|phrase|code)|secret|(?<!(next|page|continuation)[_-]?)token|authtok|psk|(?<!load|import|condition|assert|set-)credentials?)|(?<![a-z])(?<!(proxy|fastcgi|uwsgi|grpc|first|one)[_-])pass(?!=\d{1,3}\b)|(db|auth|priv|admin|root|user|smtp|ssh|bind|store|key)pass|((?<=[_.;-])|db|admin|root)pwd|(root|bind|[_-])pw|(${KEY_KINDS})[_.-]?key|secret_key_base|key-data|(snmp|trap|ro|rw|read|write)[_.-]?community|community[_-]?string|(auth|secure_auth|logged_in|nonce)_(salt|key)|_auth)([_-]?(hash|b64|base64|value|\d{1,2}))?`;

const HINTS = 'pass|secret|token|authtok|psk|credential|pw|key|community|_salt|_auth';
const ASSIGNMENT = r`(${HINTS}|auth)[\w-]{0,20}(["'>]|\]?<_>[=:])`;
const QUOTED = r`(?<secret>"([^"\\]|\\.){0,8192}"|'[^']{0,8192}')`;
const OPENS_LINE = r`<start>(export |set |- )?[\w.$-]{0,120}?${NAME}`;
const TO_COMMENT = r`(?!["'{[]|# )(?<secret>\S.*?)(?= [#;] |,?<_>$)`;

/** Named values in environments, INI, YAML, JSON, XML, connection strings and code. */
export const settings: RedactionTopic = {
  rules: [
    {
      hints: HINTS,
      needs: ASSIGNMENT,
      patterns: [
        r`${NAME}["']?\]?<_>(=>|:=|[=:])<_>${QUOTED}`,
        r`${NAME}":<_>(?<secret>\d{4,40})(?=[,}\s]|$)`,
        r`(?<=[?&][\w.-]{0,60})${NAME}=(?<secret>[^\s&"'#]+)`,
        r`${NAME}=(?<![?&;"']\w[\w.-]{0,80}=)(?!["'=])(?<secret>\S+?)(?=[;&,][\w-]{2,40}=|["'][,;)\]]{0,2}(\s|$)|[\s\0]|$)`,
        r`${NAME}=(?<=;[\w.-]{1,80}=)(?<secret>[^\s;"']+)`,
        r`${NAME}=(?<="\w[\w.-]{0,80}=)(?<secret>([^"\\]|\\.){1,400})"`,
        r`${NAME}=(?<='\w[\w.-]{0,80}=)(?<secret>[^']{1,400})'`,
        r`${NAME}=(?<secret>["'][^"']{1,8192})$`,
        r`${NAME}["'],<_>${QUOTED}<_>\)`,
        r`${NAME}>(<!\[CDATA\[)?(?<secret>[^<>]{1,8192}?)(\]\]>)?</`,
        r`${NAME}" value=${QUOTED}`,
        r`${NAME}",<_>"value":<_>${QUOTED}`,
      ],
      accept: (value) => !isState(value),
    },
    {
      hints: HINTS,
      needs: ASSIGNMENT,
      patterns: [r`${OPENS_LINE}( =<_>|= )${TO_COMMENT}`],
      accept: (value) => !isState(value) && !isInstruction(value),
    },
    {
      // A setting on a line of its own may hold spaces, but so do "password: too short" and nsswitch.conf.
      hints: HINTS,
      needs: ASSIGNMENT,
      patterns: [
        r`${OPENS_LINE}<_>: ${TO_COMMENT}`,
        r`<start>[\w.]{0,120}?${NAME}=(?!["'])(?<secret>[^\s=]{1,200}( [a-z][a-z\d]{0,40}){1,8})$`,
      ],
      accept: (value) =>
        !/^(files|compat|sss|systemd|db)\b|^password /.test(value) &&
        startsUnlikeProse(value) &&
        !isState(value) &&
        !isInstruction(value),
    },
    {
      // These are in the middle of a line, or under a name that often means something else.
      hints: `${HINTS}|"auth`,
      needs: ASSIGNMENT,
      patterns: [
        r`(?<!/)${NAME}( =|<_>:)<_>(?<secret>[^\s"'{[]\S{0,400}?)(?=[,;}]?(\s|$))`,
        r`<start>(export )?(key<_>|\w{1,80}(?<!public|pub|host|primary|foreign|sort|cache|partition|gpg)_key)=<_>["']?(?<secret>[^\s"']{8,})["']?$`,
        r`"auth":<_>(?<secret>"[\w+/=]{8,}")`,
        r`((?<![a-z])(?<!(public|pub|host|primary|foreign|sort|cache|partition|idempotency|dedup)[\s_.-])key)"?<_>[=:]<_>["']?(?<secret>(?=[a-z+/]{0,40}\d)[a-z\d+/]{20,}={0,2})(?![\w:.-])`,
      ],
      accept: looksRandom,
    },
    {
      // A BGP community is numbers or a well-known name; any other is SNMP's.
      hints: 'community',
      patterns: [r`(?<![\w-])community"?<_>[=:]<_>(?<secret>"[^"]{1,200}"|'[^']{1,200}'|[^\s,;&"[{]{1,200})`],
      accept: (value) =>
        !/^(\d+:\d|\d+$|no-|local-as|internet|rt:|soo:|target:|origin:|graceful|blackhole)/i.test(value),
    },
  ],
  sections: [
    { hints: HINTS, opens: r`${NAME}: (!vault )?[|>][+-]?$`, patterns: [r`^<_>(?!-----)<rest>`] },
    {
      // An environment variable in a Kubernetes manifest
      hints: HINTS,
      opens: r`\bname"?: "?[\w.-]{0,120}?${NAME}"?,?$`,
      lasts: r`^<_>"?value"?:`,
      patterns: [r`value"?: <rest>`],
    },
    {
      hints: 'kind: secret',
      opens: r`^<_>kind: Secret$`,
      lasts: r`^(\s|metadata:|type:|data:|stringData:)`,
      patterns: [
        r`^ (?!(name|namespace|uid|resourceVersion|app|type):)[\w.-]{1,200}: (?<secret>[a-z\d+/]{8,}={0,2})$`,
      ],
    },
  ],
};
