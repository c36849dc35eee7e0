const REFERENCE = /<([^<>|]*)(?:\|([^<>]*))?>/g;
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

/** What a person typed, from the markup that Slack made of it, without their mentions of the bot. */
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
