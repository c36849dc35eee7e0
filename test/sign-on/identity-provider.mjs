// The real oidc-provider, in a process of its own since it ships only as ES modules.
// Its login page takes the claims of whoever logs in, as JSON.
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

const { clients, scope } = JSON.parse(process.argv[2]);
const accounts = new Map();

// Another site than 127.0.0.1, so that a browser applies its rules for cookies.
const server = createServer().listen(0, '127.0.0.2');
await once(server, 'listening');
const issuer = `http://127.0.0.2:${server.address().port}`;

const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const provider = new Provider(issuer, {
  clients,
  jwks: { keys: [privateKey.export({ format: 'jwk' })] },
  pkce: { required: () => true },
  features: { devInteractions: { enabled: false } },
  // The ID token holds `roles`. Everything else has to be fetched from the userinfo endpoint.
  claims: {
    openid: ['sub', 'roles'],
    profile: ['preferred_username', 'groups'],
    email: ['email', 'email_verified'],
  },
  findAccount: (_context, accountId) =>
    accounts.has(accountId) ? { accountId, claims: () => accounts.get(accountId) } : undefined,
  rotateRefreshToken: true,
});
const serveProvider = provider.callback();

async function interact(request, response) {
  if (request.method === 'GET') {
    response.setHeader('Content-Type', 'text/html');
    return response.end(
      '<link rel="icon" href="data:,"><form method="post"><input name="claims"><button>Sign in</button></form>',
    );
  }
  const claims = JSON.parse(new URLSearchParams(await text(request)).get('claims'));
  if (!claims) return provider.interactionFinished(request, response, { error: 'access_denied' });
  const accountId = claims.sub;
  accounts.set(accountId, claims);
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(scope);
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

server.on('request', (request, response) =>
  (request.url.startsWith('/interaction/') ? interact : serveProvider)(request, response),
);
// The test edits an account, or removes it by giving no claims.
process.on('message', ({ sub, claims }) => {
  if (claims) accounts.set(sub, claims);
  else accounts.delete(sub);
  process.send('done');
});
process.once('disconnect', () => process.exit());
process.send(issuer);
