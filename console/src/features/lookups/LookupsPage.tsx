import { type ReactNode, useState } from 'react';
import type { RecordType } from '../../../../features/lookups/schemas';
import { api } from '../../api/http';
import { Form, useForm } from '../../components/Form';
import { SelectField, TextField } from '../../components/fields';
import { Card, Facts, Page } from '../../components/Page';
import { inWords } from '../../lib/format';
import { KnowledgeTabs } from '../knowledge/parts';

const TYPES: RecordType[] = ['A', 'AAAA', 'CAA', 'CNAME', 'MX', 'NAPTR', 'NS', 'PTR', 'SOA', 'SRV', 'TXT'];
const TYPE_OPTIONS: { value: RecordType | ''; label: string }[] = [
  { value: '', label: 'Addresses, or reverse' },
  ...TYPES.map((type) => ({ value: type, label: type })),
];

/** What was found, as names and values. Several values of one name stand on lines of their own. */
type Found = [name: string, value: string | null | undefined][];

const line = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' · ');

async function dns(name: string, type: RecordType | ''): Promise<Found> {
  const answer = await api.call('resolve-name', {
    name,
    type: type || undefined,
  });
  if (answer.status !== 'found') return [[answer.name, inWords(answer.status)]];
  return answer.records.map(({ type, value, ttl }) => [type, line(value, ttl !== undefined && `TTL ${ttl}`)]);
}

async function oui(mac: string): Promise<Found> {
  const answer = await api.call('lookup-oui', { mac });
  return [
    ['Address', answer.mac],
    ['Vendor', answer.vendor ?? 'Not registered'],
    ['Note', answer.note],
  ];
}

async function whois(query: string): Promise<Found> {
  const answer = await api.call('lookup-whois', { query });
  if (!answer.found) return [[answer.query, `${answer.registry} has no record of it`]];
  const { name, range, country, status, nameservers, events = {}, contacts = [], registry } = answer;
  return [
    ['Name', name],
    ['Range', range],
    ['Country', country],
    ['Status', status?.join(', ')],
    ['Name servers', nameservers?.join('\n')],
    ...Object.entries(events).map(([action, date]): Found[number] => [inWords(action), date]),
    ...contacts.map(({ roles, name, email, phone }): Found[number] => [
      inWords(roles.join(', ') || 'contact'),
      line(name, email, phone),
    ]),
    ['Registry', registry],
  ];
}

async function asn(query: string): Promise<Found> {
  const answer = await api.call('lookup-asn', { query });
  if (answer.systems.length === 0) return [[answer.query, 'Not announced or registered']];
  return answer.systems.map(({ asn, prefix, name, registry }) => [`AS${asn}`, line(prefix, name, registry)]);
}

const LOOKUPS = {
  dns: {
    ask: dns,
    label: 'DNS',
    hint: "A whole name or an IP address. Nocturne's server asks its resolver.",
  },
  oui: {
    ask: oui,
    label: 'MAC vendor',
    hint: 'A MAC address or its first three bytes. Nothing leaves the server.',
  },
  whois: {
    ask: whois,
    label: 'WHOIS',
    hint: 'A domain, a public address or an AS number. It is sent to its registry.',
  },
  asn: {
    ask: asn,
    label: 'AS number',
    hint: 'A public address or an AS number. It is sent to an outside service.',
  },
};
type Kind = keyof typeof LOOKUPS;
const KINDS = Object.entries(LOOKUPS).map(([value, { label }]) => ({ value: value as Kind, label }));

function factsOf(found: Found): Record<string, ReactNode> {
  const groups = Map.groupBy(
    found.filter(([, value]) => value),
    ([name]) => name,
  );
  const lines = (group: Found): ReactNode => (
    <span className="plain">{group.map(([, value]) => value).join('\n')}</span>
  );
  return Object.fromEntries([...groups].map(([name, group]) => [name, lines(group)]));
}

export default function LookupsPage(): ReactNode {
  const { values, field } = useForm({ kind: 'dns' as Kind, query: '', type: '' as RecordType | '' });
  const [answer, setAnswer] = useState<{ title: string; found: Found }>();
  const { ask, label, hint } = LOOKUPS[values.kind];
  const lookUp = async (): Promise<void> => {
    setAnswer(undefined);
    setAnswer({ title: `${label}: ${values.query}`, found: await ask(values.query, values.type) });
  };
  return (
    <Page title="Lookups" summary="Names, addresses and vendors, as runs see them.">
      <KnowledgeTabs />
      <Card>
        <Form submit="Look up" onSubmit={lookUp}>
          <div className="columns">
            <SelectField label="Lookup" options={KINDS} {...field('kind')} />
            {values.kind === 'dns' && (
              <SelectField label="Record type" options={TYPE_OPTIONS} {...field('type')} />
            )}
          </div>
          <TextField
            label="What to look up"
            hint={hint}
            required
            spellCheck={false}
            autoCapitalize="none"
            {...field('query')}
          />
        </Form>
      </Card>
      <div aria-live="polite">
        {answer && (
          <Card title={answer.title}>
            <Facts facts={factsOf(answer.found)} />
          </Card>
        )}
      </div>
    </Page>
  );
}
