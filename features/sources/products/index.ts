import { Refusal } from '../../../core/common/errors';
import type { Product } from '../snapshot';
import type { SourceKind } from '../source-input';
import { librenms } from './librenms';
import { netbox } from './netbox';
import { netxms } from './netxms';
import { prometheus } from './prometheus';

/** Many APIs have nothing at their base URL, so only a refused login or a server error fails the test. */
const http: Product = {
  async test(client) {
    const { status } = await client.withUsualLogin().read('/');
    const said = `${client.source.name} answered ${status} at its base URL.`;
    if (status === 401 || status === 403 || status >= 500) throw new Refusal('unavailable', said);
    return said;
  },
};

export const PRODUCTS: Record<SourceKind, Product> = { netbox, librenms, netxms, prometheus, http };
