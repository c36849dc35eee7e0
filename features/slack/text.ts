const REFERENCE = /<([^<>|]*)(?:\|([^<>]*))?>/g;
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

/** Recovers what a person typed from Slack's markup, without their mentions of the bot. */
export function typedText(markup: string, botUserId: string): string {
  return markup
    .replace(REFERENCE, (_, target: string, label?: string) => typedReference(target, label, botUserId))
    .replace(/&(?:lt|gt|amp);/g, (entity) => ENTITIES[entity] ?? entity)
    .trim();
}

function typedReference(target: string, label: string | undefined, botUserId: string): string {
  if (target === `@${botUserId}`) return '';
  if (!label) return target.replace(/^!/, '@');
  if (target.startsWith('#')) return `#${label}`;
  // Slack makes a link of whatever looks like a host name, an e-mail address or a telephone number.
  const isTypedAsIs = /^(?:[@!]|tel:)/.test(target) || target.replace(/^\w+:(?:\/\/)?/, '') === label;
  return isTypedAsIs || target === label ? label : `${label} (${target})`;
}
