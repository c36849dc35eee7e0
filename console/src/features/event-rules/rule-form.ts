import type { AnalysisOptions } from '../../../../features/incidents/analysis/requests';
import type { InputOf, Severity } from '../../api/types';
import type { Rule } from './parts';

/** A rule as flat form values. A value that is not set is an empty text. */
export interface Values extends AnalysisOptions {
  name: string;
  events: string[];
  minSeverity: Severity | '';
  scope: number | null;
  tag: string;
  text: string;
  alarm: 'raise' | 'clear' | '';
  key: string;
  message: string;
  severity: Severity | '';
  incident: boolean;
  title: string;
  analyze: boolean;
  autoAssign: boolean;
  actionIds: string[];
  maxPerHour: number;
  stop: boolean;
}

const BLANK: Values = {
  name: '',
  events: [],
  minSeverity: '',
  scope: null,
  tag: '',
  text: '',
  alarm: '',
  key: '',
  message: '{{message}}',
  severity: '',
  incident: false,
  title: '{{message}}',
  analyze: false,
  depth: 'standard',
  prompt: '',
  comment: true,
  autoAssign: false,
  actionIds: [],
  maxPerHour: 60,
  stop: false,
};

export function valuesOf(rule?: Rule): Values {
  if (!rule) return BLANK;
  const { name, events, maxPerHour, stop, alarm, incident } = rule;
  return {
    ...BLANK,
    ...alarm,
    ...incident,
    name,
    events,
    maxPerHour,
    stop,
    minSeverity: rule.minSeverity ?? '',
    scope: rule.scopeId,
    tag: rule.tag ?? '',
    text: rule.text ?? '',
    alarm: alarm?.action ?? '',
    incident: incident !== null,
    actionIds: rule.actionIds.map(String),
  };
}

type Body = Omit<InputOf<'create-epp-rule'>, 'position'>;

function alarmFrom({ alarm, key, message, severity }: Values): Body['alarm'] {
  if (alarm === 'raise') return { action: alarm, key, message, severity: severity || undefined };
  return alarm === 'clear' ? { action: alarm, key } : null;
}

export function bodyFrom(values: Values): Body {
  const { name, events, scope, maxPerHour, stop, title, analyze, depth, prompt, comment, autoAssign } =
    values;
  return {
    name,
    events,
    scope,
    maxPerHour,
    stop,
    minSeverity: values.minSeverity || null,
    tag: values.tag.trim() || null,
    text: values.text.trim() || null,
    alarm: alarmFrom(values),
    incident: values.incident ? { title, analyze, depth, prompt, comment, autoAssign } : null,
    actionIds: values.actionIds.map(Number),
  };
}
