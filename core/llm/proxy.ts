import { PROXY_FORM, parseProxy, proxyFor } from '../common/proxy';
import type { Environment } from './ini';
import type { Section } from './section';

export { PROXY_VARIABLES } from '../common/proxy';

/** The proxy that a provider's section names, or else the one that the environment gives for its URL. */
export function readProxy(
  section: Pick<Section<'Proxy'>, 'has' | 'text' | 'refuse'>,
  target: URL,
  env: Environment,
): URL | undefined {
  if (!section.has('Proxy')) return proxyFor(target, env);
  const written = section.text('Proxy') ?? '';
  if (written.toLowerCase() === 'none') return undefined;
  const proxy = parseProxy(written);
  if (!proxy) throw section.refuse('Proxy', `Proxy ${PROXY_FORM}, or none`);
  return proxy;
}
