import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { pathOf, ROUTES } from '../../client';
import { ROOT_ID } from '../../core/estate/objects';
import { CHROMIUM } from '../../lab/chromium';
import { atEnd, PASSWORD } from '../support';
import { FIRST_NODE, FIRST_SITE } from './fill';
import { collectionOf } from './openapi';
import type { Group, Pass } from './rows';
import { isSkipped } from './skipped';
import { recordsOf } from './values';

const FEATURES = join(__dirname, '../../../console/src/features');

/** Runs in the page, ahead of the console. A stream counts as answered when its headers come. */
const WATCH = `{
  const plainFetch = fetch;
  const refused = [];
  let unanswered = 0;
  globalThis.fetch = async (...request) => {
    unanswered++;
    const response = await plainFetch(...request).finally(() => unanswered--);
    // Pages ask for the root to learn whether the user has it.
    const isExpected = response.status === 403 || response.url.endsWith('${pathOf('get-object', { object: ROOT_ID })}');
    if (!response.ok && !isExpected) refused.push(response.url);
    return response;
  };
  globalThis.shownAt = new Promise((resolve, reject) => {
    const look = () => {
      const isShown = document.querySelector('h1') && !document.querySelector('.loading') && unanswered === 0;
      if (refused.length > 0) reject(new Error('The server refused ' + refused));
      else if (isShown) resolve(performance.now());
      else if (performance.now() > 15000) reject(new Error('It is still loading'));
      else requestAnimationFrame(look);
    };
    look();
  });
}`;

/** Pages for admins, and forms, which show the same to everybody. */
const ONLY_AS_ADMIN =
  /^\/(admin|event-rules|events|terminals\/history\/|account|setup|cli-login|lookups)|\/(new|edit|import)$/;

function pathsIn(file: string): string[] {
  return readdirSync(FEATURES, { recursive: true, encoding: 'utf8' })
    .filter((found) => found.endsWith(`/${file}`))
    .flatMap((found) => [...readFileSync(join(FEATURES, found), 'utf8').matchAll(/\bpath: '([^']*)'/g)])
    .map(([, path = '']) => path);
}

/** The console's routes, with each tab of an object and each section of Admin. */
function everyPage({ user }: Pass): string[] {
  const paths = pathsIn('index.ts').flatMap((path) => {
    if (path.endsWith(':tab?')) return pathsIn('object-tabs.ts').map((tab) => path.replace(':tab?', tab));
    if (path.endsWith(':section?')) return pathsIn('admin-tabs.ts').map((section) => `/admin/${section}`);
    return path;
  });
  return paths.filter((path) => user.name === 'admin' || !ONLY_AS_ADMIN.test(path));
}

function addressOf(path: string, pass: Pass): string {
  const { chats, runs, ...others } = recordsOf(pass);
  const objects = path.endsWith('/contents') ? FIRST_SITE : FIRST_NODE;
  const ids: Record<string, unknown> = { ...others, runs, assistant: chats, objects, library: 'script-1' };
  const query = path.endsWith('/compare') ? `?with=${runs}` : '';
  return path.replace(/:\w+\??/, String(ids[collectionOf(path)] ?? 1)) + query;
}

async function openTab({ user }: Pass): Promise<Page> {
  const browser = await chromium.launch({ ...CHROMIUM, handleSIGINT: false, handleSIGTERM: false });
  atEnd(() => browser.close());
  const page = await browser.newPage({ baseURL: user.client.server, viewport: { width: 1360, height: 850 } });
  await page.addInitScript(WATCH);
  await page.request.post(ROUTES.login.path, {
    data: { username: user.name, password: PASSWORD, cookie: true },
  });
  await page.goto('/account');
  return page;
}

/** From typing the address to the first frame with a heading, no request unanswered and nothing loading. */
async function timeLoad(page: Page, address: string): Promise<number> {
  await page.goto(address, { waitUntil: 'commit' });
  return page.evaluate<number>('shownAt');
}

export const pages: Group = {
  name: 'Console pages',
  limit: { ms: 1000, spareMs: 2000 },
  samples: 1,
  rows(pass) {
    if (pass.estate.isSmall && pass.user.name !== 'admin') return [];
    let tab: Promise<Page> | undefined;
    const grows = (path: string): boolean => addressOf(path, pass) !== addressOf(path, { ...pass, scale: 1 });
    return everyPage(pass)
      .filter((path) => !isSkipped(path) && (pass.scale === 1 || grows(path)))
      .map((path) => ({
        name: path,
        async sample() {
          tab ??= openTab(pass);
          return timeLoad(await tab, addressOf(path, pass));
        },
      }));
  },
};
