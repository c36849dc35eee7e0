import { type RedactionTopic, r } from '../../redact/notation';

/** Most RouterOS secrets are `name=value` pairs, which core/redact/patterns/settings.ts finds. */
export const secrets: RedactionTopic = {
  rules: [
    { hints: '/snmp', patterns: [r`/snmp[ /]<c[ommunity]>[ /](add|set)<words> <n[ame]>=<secret>`] },
    {
      hints: 'pa=|pas=|pass|sec=|secr',
      patterns: [r`<start><_>/<word><words> (add|set)<words> (<pa[ssword]>|<sec[ret]>)=<secret>`],
    },
    { hints: 'key|pin=', patterns: [r`(?<!\S)(static-key-\d|management-protection-key|cak|pin)=<secret>`] },
    { hints: 'key=', patterns: [r`<start>(add|set)<words> key=(?!"\w{1,80}" value=)<secret>`] },
  ],
  sections: [
    {
      hints: '/snmp',
      opens: r`/snmp[ /]community([ /](print|export)\b.{0,80})?$`,
      lasts: r`^(add|set|flags|columns|[-+#\s\d])`,
      patterns: [r`(?<!\S)name=<secret>`, r`^<_>\d+ ([*X] )?(?<secret>[^\s=]{1,200}) [\d:a-f.]{1,45}/\d`],
    },
  ],
};
