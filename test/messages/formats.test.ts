import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';
import type { MailDestination } from '../../core/messages/destinations';
import type { Notice } from '../../core/messages/notice';
import { sendNotice } from '../../features/messages/channels';
import { mattermostPayload } from '../../features/messages/channels/mattermost';
import { startReceiver } from './receiver';

const notice: Notice = {
  id: 'notice-1',
  type: 'alert',
  title: '<!channel> *web-1* & @here\r\nBcc: other@example.org',
  body: '```\n@all <https://example.org|click> \u202Eevil',
  link: '/runs/1',
  url: 'https://noc.example.org/runs/1',
  createdAt: new Date(),
};

test('a webhook is signed over its timestamp and body', async () => {
  const receiver = await startReceiver();
  await sendNotice({ kind: 'webhook', url: receiver.url, secret: 'words' }, notice);
  const [{ headers, raw, body }] = receiver.requests;
  const expected = createHmac('sha256', 'words')
    .update(`${headers['nocturne-timestamp']}.${raw}`)
    .digest('hex');
  expect(headers).toMatchObject({ 'nocturne-id': 'notice-1', 'nocturne-signature': `sha256=${expected}` });
  expect(body).toMatchObject({ title: notice.title, body: notice.body });
});

test('a redirect is not followed', async () => {
  const elsewhere = await startReceiver();
  const receiver = await startReceiver(() => ({ status: 307, headers: { Location: elsewhere.url } }));
  const attempt = await sendNotice({ kind: 'webhook', url: receiver.url }, notice);
  expect(attempt).toMatchObject({ sent: false, permanent: true });
  expect(elsewhere.requests).toEqual([]);
});

describe('Slack', () => {
  const leavesOf = ({ blocks }) => blocks[0].elements.flatMap(({ elements }) => elements);
  const startSlack = () =>
    startReceiver(({ body }) => {
      const isValid = (leaf) =>
        leaf.type === 'link' ? URL.canParse(leaf.url) : leaf.text && leaf.text.length <= 3000;
      return leavesOf(body).every(isValid)
        ? { status: 200, text: 'ok' }
        : { status: 400, text: 'invalid_blocks' };
    });

  test('gets text as literal elements, and no mention in the fallback', async () => {
    const slack = await startSlack();
    await sendNotice({ kind: 'slack', url: slack.url }, notice);
    const [{ body }] = slack.requests;
    expect(body.text).toContain('&lt;!channel&gt; *web-1* &amp; @here');
    expect(leavesOf(body).slice(1)).toEqual([
      { type: 'text', text: '```\n@all <https://example.org|click> \uFFFDevil' },
      { type: 'link', url: notice.url },
    ]);
  });

  test.each([{ body: '' }, { body: 'x'.repeat(9000) }, { url: null }, { url: null, link: null }])(
    'accepts an odd notice (%#)',
    async (odd) => {
      const slack = await startSlack();
      expect(await sendNotice({ kind: 'slack', url: slack.url }, { ...notice, ...odd })).toEqual({
        sent: true,
      });
    },
  );

  test('says why it refused', async () => {
    const slack = await startReceiver(() => ({ status: 410, text: 'channel_is_archived' }));
    const attempt = await sendNotice({ kind: 'slack', url: slack.url }, notice);
    expect(attempt).toMatchObject({ error: 'HTTP 410 channel_is_archived', permanent: true });
  });
});

describe('Mattermost', () => {
  test('no text leaves the code block, is rewritten as a mention or link, or splits the post', () => {
    const piece = fc.constantFrom(
      '\n',
      '\r',
      '\u2028',
      '```',
      '<!here>',
      '<a|b>',
      '@all',
      ' ',
      '\n'.repeat(900),
    );
    const hostile = fc.array(piece).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(hostile, hostile, (title, body) => {
        const { text } = mattermostPayload({ ...notice, title, body }) as { text: string };
        const [heading, gap, ...lines] = text.split(/\r|\n/);
        expect([heading, gap, lines.pop()]).toEqual(['**Alert**', '', notice.url]);
        expect(lines.filter((line) => !/^( {4}[^<]*| *…?)$/.test(line))).toEqual([]);
        expect(text.length).toBeLessThan(4000);
      }),
      { seed: 1 },
    );
  });

  test("says why it refused, without the hook's key", async () => {
    const id = 'web.incoming_webhook.invalid.app_error';
    const server = await startReceiver(({ path }) => ({
      status: 400,
      text: JSON.stringify({ id, message: path }),
    }));
    const attempt = await sendNotice({ kind: 'mattermost', url: server.url }, notice);
    expect(attempt).toMatchObject({ error: `HTTP 400 ${id}`, permanent: true });
  });
});

describe('e-mail', () => {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=mail';
  const pem = String(
    execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], {
      stdio: 'pipe',
    }),
  );
  const ca = pem.slice(pem.indexOf('-----BEGIN CERTIFICATE'));

  async function mail(fields: Partial<MailDestination>, options: SMTPServerOptions = {}) {
    const seen = { passwords: [] as unknown[], mails: [] as { to: string[]; source: string }[] };
    const server = new SMTPServer({
      key: pem,
      cert: ca,
      disableReverseLookup: true,
      closeTimeout: 100,
      onAuth({ password }, _, done) {
        seen.passwords.push(password);
        done(password === 'mail-words' ? null : new Error('Bad login'), { user: 'nocturne' });
      },
      onRcptTo({ address }, _, done) {
        const responseCode = { gone: 550, later: 451 }[address.split('@')[0]];
        done(responseCode ? Object.assign(new Error('Not here'), { responseCode }) : null);
      },
      async onData(stream, { envelope }, done) {
        seen.mails.push({ to: envelope.rcptTo.map(({ address }) => address), source: await text(stream) });
        done();
      },
      ...options,
    }).on('error', () => {});
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const { port } = server.server.address() as AddressInfo;
    const login = { username: 'nocturne', password: 'mail-words', security: 'starttls' as const, ca };
    const addresses = { from: 'noc@example.org', to: ['team@example.org'] };
    const attempt = await sendNotice(
      { kind: 'email', host: '127.0.0.1', port, ...login, ...addresses, ...fields },
      notice,
    );
    await new Promise<void>((resolve) => server.close(resolve));
    return { attempt, ...seen };
  }

  test.each(['starttls', 'tls'] as const)('is sent over %s, and a title adds no header', async (security) => {
    const { attempt, mails } = await mail({ security }, { secure: security === 'tls' });
    expect(attempt).toEqual({ sent: true });
    expect(mails[0].to).toEqual(['team@example.org']);
    expect(mails[0].source).not.toMatch(/^Bcc/m);
    expect(mails[0].source).toContain('Message-ID: <notice-1@example.org>');
    expect(mails[0].source).toContain(notice.url);
  });

  test('the password goes neither to an unverified server nor in the clear', async () => {
    const nothing = { attempt: { sent: false }, passwords: [], mails: [] };
    expect(await mail({ ca: undefined })).toMatchObject(nothing);
    expect(await mail({}, { disabledCommands: ['STARTTLS'], allowInsecureAuth: true })).toMatchObject(
      nothing,
    );
  });

  test.each([
    [{ password: 'wrong' }, { sent: false, permanent: true }],
    [{ to: ['gone@example.org'] }, { sent: false, permanent: true }],
    [{ to: ['later@example.org'] }, { sent: false, permanent: false }],
    [
      { to: ['gone@example.org', 'team@example.org'] },
      { sent: true, error: 'The server refused gone@example.org' },
    ],
  ])('%j ends as %j', async (fields, expected) => {
    expect((await mail(fields)).attempt).toMatchObject(expected);
  });
});
