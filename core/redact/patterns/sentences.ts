import { type RedactionTopic, r } from '../notation';
import { isLikelySecret, looksRandom } from '../values';

/** In Kubernetes "secret" is followed by the name of one. */
const OBJECT_NAME = r`"?[a-z]{1,40}[/-][a-z]{2}|"[^"]{1,200}" not found`;

/** Secrets in ordinary sentences, and in the statements of platforms that are not supported. */
export const sentences: RedactionTopic = {
  rules: [
    {
      hints: 'pass|secret|token|key|community|psk',
      patterns: [
        r`\b(password|passphrase|secret|token|api key|community( string)?|psk)( (for|of|on)( \S{1,80}){1,3}?)? (is|was|(changed |set |reset )?to)( now)?:? (?<secret>"[^"]{1,200}"|'[^']{1,200}'|\S{1,200}?(?=[.,]?(\s|$)))`,
        r`(?<![\w/-])(password|passphrase|secret(?! (${OBJECT_NAME}))|api key|community string) (ENC )?(?<secret>"[^"]{1,200}"|'[^']{1,200}'|[^\s=:(<[]\S{0,400}?(?=[.,]?(\s|$)))`,
      ],
      accept: looksRandom,
    },
    {
      hints: 'password|secret',
      patterns: [r`[ -](password|secret) (?<!description .{0,200})<type>(?<secret>[^\s\]^]\S{0,400})$`],
      accept: isLikelySecret,
    },
  ],
};
