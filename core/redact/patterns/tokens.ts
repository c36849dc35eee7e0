import { type RedactionTopic, r } from '../notation';

const CRYPT_IDS = [
  '1',
  '2a',
  '2b',
  '2x',
  '2y',
  '5',
  '6',
  '7',
  '8',
  '9',
  '14',
  'y',
  'gy',
  'apr1',
  'sha1',
  '1a',
  '1c',
];
const CRYPT_HINTS = CRYPT_IDS.map((id) => `$${id}$`).join('|');
const CRYPT = r`\$(${CRYPT_IDS.join('|')})\$(rounds=\d+\$)?[\w./$+=-]{8,}`;

/** Hashes and tokens that are known by their shape, wherever they stand. */
export const tokenPatterns: RedactionTopic = {
  rules: [
    { hints: CRYPT_HINTS, patterns: [r`(?<secret>${CRYPT})`] },
    {
      hints: '$argon2|$pbkdf2|$scrypt|pbkdf2_|grub.pbkdf2|scram-sha|sha}|md5}|sha256}|sha512}',
      patterns: [
        r`(?<secret>(\$(argon2(id|i|d)|pbkdf2[\w-]{0,10}|scrypt)|pbkdf2_sha\d{1,3})\$[\w./$+=,-]{8,})`,
        r`(?<secret>grub\.pbkdf2\.sha512\.[\w.]+|SCRAM-SHA-256\$\d+:[\w+/=$:]+)`,
        r`(?<secret>\{S?(SHA\d{0,3}|MD5)\}[\w+/=]{16,})`,
      ],
    },
    { hints: 'eyj', patterns: [r`(?<![\w-])(?<secret>eyJ[\w-]{8,}\.[\w-]{8,}(\.[\w-]*){1,3})`] },
    {
      // GitHub, GitLab, Slack, Grafana, Vault, npm, PyPI, Docker, Hugging Face, DigitalOcean, Tailscale
      hints:
        'ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|glrt-|xox|xapp-|glsa_|glc_|hvs.|npm_|pypi-|dckr_pat_|hf_|dop_v1_|tskey-',
      patterns: [
        r`\b(?<secret>(gh[pousr]_|github_pat_|gl(pat|rt)-|xox[abeprs]-|xapp-|gl(sa|c)_|hvs\.|pypi-AgE|dckr_pat_|dop_v1_|tskey-)[\w-]{16,})`,
        r`\b(?<secret>(npm|hf)_[a-z\d]{30,})`,
      ],
    },
    {
      // OpenAI, Anthropic, Stripe, AWS, Google, SendGrid
      hints: 'sk-|k_live_|k_test_|whsec_|akia|asia|aiza|ya29.|sg.',
      patterns: [
        r`(?<![\w-])(?<secret>sk-(?!ssh-|ecdsa-)[\w-]{20,}|([sr]k_(live|test)|whsec)_\w{16,})`,
        r`\b(?<secret>(AKIA|ASIA)[A-Z\d]{16}\b|AIza[\w-]{35}|ya29\.[\w-]{20,}|SG\.[\w-]{22}\.[\w-]{43})`,
      ],
      accept: (value) => /[A-Z\d]/.test(value),
    },
  ],
  sections: [
    {
      // The rest of a hash that a terminal of any width has wrapped
      hints: CRYPT_HINTS,
      opens: r`\$\w{1,4}\$[\w./$]{0,200}$`,
      lasts: r`^[\w./$\ue000]{4,}([:";\s]|$)`,
      patterns: [r`^(?<secret>[\w./$]{4,})(?=:\d|[";]|$| role )`],
      accept: (value) =>
        /[a-z]/.test(value) && /.[A-Z]/.test(value) && !/^[A-Z][a-z]+(Ethernet|-?Channel)/.test(value),
    },
  ],
};
