import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { objectAllows, pathAllows } from '../../core/access/visibility';
import { isWithinDomain, registeredDomain } from '../../core/common/domains';
import { ANY_HOST, type Contact } from '../../core/devices/policy';
import { readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import { allowedHosts, covers, trustedDomains } from './allowed-hosts';
import type { Assessment, Context } from './operation';

type Asker = Pick<Context, 'db' | 'actor'>;

const PRIVATE_RANGES = ['loopback', 'private', 'linkLocal', 'uniqueLocal', 'carrierGradeNat', 'unspecified'];
/** Each host costs a few queries, so a command with more hosts than this always needs approval. */
const MAX_CHECKED = 100;

/**
 * A model could leak data in a request to any host, or in a name that it looks up. So a call that contacts an
 * outside host needs approval, even if it only reads.
 */
export async function checkContacts(
  asker: Asker,
  assessment: Assessment,
  runId?: number,
): Promise<Assessment> {
  if (assessment.effect === 'dangerous') return assessment;
  const contacts = (assessment.contacts ?? []).filter((contact) => !isAlwaysFree(contact));
  const outside: Contact[] = [];
  for (const [index, contact] of contacts.entries()) {
    if (index >= MAX_CHECKED || !(await isFree(asker, contact, runId))) outside.push(contact);
  }
  if (outside.length === 0) return assessment;
  const reason = [assessment.reason, explain(outside)].filter(Boolean).join(' ');
  return { ...assessment, needsApproval: true, reason };
}

function explain(contacts: Contact[]): string {
  const hosts = [...new Set(contacts.map(({ host }) => host))];
  const named = hosts
    .slice(0, 5)
    .map((host) => (host === ANY_HOST ? 'a host that is not known in advance' : host));
  const list = named.join(', ') + (hosts.length > 5 ? ` and ${hosts.length - 5} more` : '');
  const [action, setting] = contacts.some(({ kind }) => kind === 'request')
    ? ['contacts', allowedHosts]
    : ['looks up', trustedDomains];
  return `It ${action} ${list}, outside the estate. Check that it carries none of your data. An admin can allow this in ${setting.name}.`;
}

/** Nobody outside can own such an address or name. */
function isInternal(host: string): boolean {
  if (isIP(host)) return PRIVATE_RANGES.includes(ipaddr.process(host).range());
  return host !== ANY_HOST && (!host.includes('.') || registeredDomain(host) === null);
}

function isAlwaysFree({ host, kind, resolver }: Contact): boolean {
  if (kind === 'probe' && isIP(host)) return true;
  return isInternal(host) && (resolver === undefined || isInternal(resolver));
}

async function isFree(asker: Asker, { host, kind, resolver }: Contact, runId?: number): Promise<boolean> {
  if (await isApproved(asker, host)) return true;
  if (kind === 'request' || host === ANY_HOST) return false;
  if (resolver && isInternal(host) && (await isApproved(asker, resolver))) return true;
  const trusted = await readSetting(asker.db, trustedDomains);
  if (trusted.includes('*')) return true;
  // A subdomain of a trusted domain can carry any text, so it must not go to an outside name server.
  const staysInside = !resolver || isInternal(resolver) || (await isApproved(asker, resolver));
  if (staysInside && trusted.some((domain) => isWithinDomain(host, domain))) return true;
  return wasNamed(asker, host, runId);
}

/** Whether a host is in the estate, or an admin has allowed it. */
async function isApproved({ db, actor }: Asker, host: string): Promise<boolean> {
  if ((await readSetting(db, allowedHosts)).some((entry) => covers(entry, host))) return true;
  const node = await db.first`
    select from objects
    where lookup_keys(name, aliases, address) @> array[${host}::text] and class = 'node' and ${pathAllows(actor, sql`path`)}
    union all
    select from interface_details
    where addresses && array(select set_masklen(address, length) from unnest(${isIP(host) ? [host] : []}::inet[]) as address,
        generate_series(1, masklen(address)) as length)
      and ${objectAllows(actor, sql`object_id`)}
    limit 1`;
  return node !== undefined;
}

/**
 * Whether an alarm or the user's request mentions the name or a subdomain of it. Text that a model wrote does
 * not count: delegated prompts, mementos, tasks that it registered, and the incidents given to an analysis.
 */
async function wasNamed({ db, actor }: Asker, name: string, runId?: number): Promise<boolean> {
  const asWholeName = `(?<![\\w-])${name.replaceAll('.', '\\.')}(?![\\w-]|\\.\\w)`;
  const found = await db.first`
    with root as (select * from runs where id = (select root_id from runs where id = ${runId}))
    select from (
      select instructions from root
      union all
      select body->>'text' from root
      join runs turn using (kind, subject_id) join steps on run_id = turn.id
      where root.kind = 'chat' and turn.parent_id is null and body->>'kind' = 'prompt'
      union all
      select prompt from root join tasks on tasks.id = subject_id
      where kind = 'task' and registered_by_run_id is null and approval_id is null and analysis_id is null
      union all
      select message || ' ' || details::text from alarms
      where (active or changed_at > now() - interval '1 day') and ${objectAllows(actor, sql`object_id`)}
    ) as texts (text)
    where text ~* ${asWholeName} limit 1`;
  return found !== undefined;
}
