// A setting is declared as its module loads, and these must be listed before any lookup is made.
import './settings';

// Each module is loaded on first use, with the libraries and tables that it needs.
export const loadDns = (): Promise<typeof import('./dns')> => import('./dns.js');
export const loadWhois = (): Promise<typeof import('./whois')> => import('./whois.js');
export const loadAsn = (): Promise<typeof import('./asn')> => import('./asn.js');

export { lookUpOui } from './oui';
export * from './schemas';
