import { Refusal } from '../../core/common/errors';
import { SEVERITIES, type Severity } from '../../core/estate/severity';

const SEVERITY_NAMES: Record<Severity, RegExp> = {
  normal: /^(normal|ok|none|info|information|informational|debug|p5|sev5)$/,
  warning: /^(warning|warn|low|notice|p4|sev4)$/,
  minor: /^(minor|average|medium|moderate|ticket|p3|sev3)$/,
  major: /^(major|high|error|err|p2|sev2)$/,
  critical: /^(critical|crit|disaster|fatal|emergency|emerg|alert|page|p[01]|sev[01])$/,
};

/** An unknown name may be the sender's highest severity, so it maps to "major" to get attention. */
export function severityNamed(name: string | undefined): Severity {
  if (name === undefined) return 'minor';
  const word = name.toLowerCase().replace(/[\s_-]/g, '');
  return SEVERITIES.find((severity) => SEVERITY_NAMES[severity].test(word)) ?? 'major';
}

const FIRING = /^(firing|alert|alerting|problem|active|open|triggered|down|warning|critical)$/i;
const RESOLVED = /^(resolved|recovered|recovery|ok|clear|cleared|closed|up)$/i;

export function statusNamed(name = 'firing'): 'firing' | 'resolved' {
  if (RESOLVED.test(name)) return 'resolved';
  if (FIRING.test(name)) return 'firing';
  throw new Refusal('invalid', 'status: expected "firing" or "resolved"');
}
