import { type RedactionTopic, r } from '../notation';
import { isNotProse, looksRandom } from '../values';

/** URLs and HTTP headers. */
export const web: RedactionTopic = {
  rules: [
    {
      hints: '://',
      patterns: [
        r`://[^\s:/"']{0,200}:(?<secret>[^\s/"]{1,400})@`,
        r`://[^\s:/@"'[]{0,200}:(?!\d{1,5}/)(?<secret>[^\s@"]{1,100})@[\w[]`,
        r`https?://(?<secret>[\w-]{20,200})@`,
        r`[?&](sig|signature|x-amz-signature|key|auth)=(?<secret>[^\s&"'#]{12,})`,
        r`hooks\.slack\.com/(services|workflows|triggers)/(?<secret>[\w/]+)`,
        r`discord(app)?\.com/api/webhooks/\d+/(?<secret>[\w-]+)`,
        r`\.office\.com/webhook\w{0,2}/(?<secret>[\w@/-]+)`,
        r`api\.telegram\.org/bot(?<secret>\d+:[\w-]+)`,
      ],
    },
    {
      hints: 'authorization',
      patterns: [
        r`\bauthorization["']?<_>[:=]?<_>["']?(basic|bearer|token|negotiate|ntlm|apikey|splunk|geniekey|ssws|bot) (?!\w{1,20}=[^=\s"'])(?<secret>[^\s"',;]+)`,
      ],
      accept: isNotProse,
    },
    {
      hints: 'authorization|bearer',
      patterns: [
        r`\bbearer (?<secret>[\w.~+/=-]{8,})`,
        r`\bauthorization"?: "?(?<secret>[\w.~+/=-]{16,})(?=["']|$)`,
      ],
      accept: looksRandom,
    },
    {
      hints: 'x-|private-token',
      patterns: [r`\b(x-[\w-]{0,30}(token|key|secret)|private-token): (?<secret>[^\s"',;]+)`],
    },
    {
      hints: 'cookie',
      patterns: [
        r`\bset-cookie"?: "?[\w.-]{1,80}=(?<secret>[^\s;"']+)`,
        r`(?<!-)\bcookie"?: "?[\w.-]{1,80}=(?<secret>[^\s;"']+)`,
        r`; [\w.-]{0,40}(sess|sid|auth|token|jwt)[\w.-]{0,40}=(?<secret>[^\s;"']+)`,
      ],
    },
  ],
};
