import { source as axeSource } from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { ROUTES } from '../../client';
import { CHROMIUM } from '../../lab/chromium';
import { ADMIN_PASSWORD } from './api';

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };

/** `describe`, or a skip that says why. */
export function describeInBrowser(name: string, tests: () => void) {
  if (CHROMIUM.executablePath) return describe(name, tests);
  process.stderr.write(`Skipping "${name}": there is no chromium on PATH\n`);
  describe.skip(name, tests);
}

/** One Chromium for a `describe`. A test fails if a page throws, logs an error or asks another host for anything. */
export function useBrowser() {
  let browser: Browser;
  let problems: string[] = [];
  beforeAll(async () => {
    browser = await chromium.launch(CHROMIUM);
  });
  afterEach(async () => {
    const found = problems;
    await Promise.all(browser.contexts().map((context) => context.close()));
    problems = [];
    expect(found).toEqual([]);
  });
  afterAll(() => browser?.close());

  /** A tab with no session. It may also visit `otherOrigin`. */
  async function newPage(
    url: string,
    { otherOrigin, ...options }: BrowserContextOptions & { otherOrigin?: string } = {},
  ) {
    const { origin } = new URL(url);
    const context = await browser.newContext({
      baseURL: origin,
      viewport: { width: 1360, height: 850 },
      ...options,
    });
    context.setDefaultTimeout(20_000);
    context.on('weberror', (error) => problems.push(String(error.error())));
    context.on('request', (request) => {
      const asked = new URL(request.url()).origin;
      if (asked !== origin && asked !== otherOrigin) problems.push(`Asked for ${request.url()}`);
    });
    context.on('console', (message) => {
      // Chromium logs every refusal and lost connection of the API, which the pages handle.
      const handled =
        /\/v1\//.test(message.location().url) && /status of (4|503)|net::ERR_/.test(message.text());
      if (message.type() === 'error' && !handled) problems.push(message.text());
    });
    return context.newPage();
  }

  /** A tab at `url`, logged in as the admin unless another user is named. */
  async function open(
    url: string,
    { username = 'admin', ...options }: BrowserContextOptions & { username?: string } = {},
  ) {
    const page = await newPage(url, options);
    await page.request.post(ROUTES.login.path, {
      data: { username, password: ADMIN_PASSWORD, cookie: true },
    });
    await page.goto(url);
    return page;
  }

  return { newPage, open };
}

/** Waits until the page has loaded, then fails on what axe-core finds and on sideways scrolling. */
export async function expectAccessible(page: Page) {
  await page.locator('h1').first().waitFor();
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  await page.evaluate(`globalThis.axe || (() => { ${axeSource} })(); undefined`);
  const violations = await page.evaluate(`axe.run({ resultTypes: ['violations'] }).then(({ violations }) =>
    violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ': ' + html)))`);
  expect(violations).toEqual([]);
  const overflowing = await page.evaluate(`[document.documentElement, document.querySelector('main')]
    .filter((element) => element.scrollWidth > element.clientWidth).map(({ tagName }) => tagName)`);
  expect(overflowing).toEqual([]);
}
