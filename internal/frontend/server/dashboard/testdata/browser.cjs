// Uses the dashboard as a person would, in headless Chromium.
const assert = require('node:assert/strict');
const path = require('node:path');
const { withChromium } = require('./chromium.cjs');

const [site, emptySite, token, screenshots] = process.argv.slice(2);

async function visit(browser, width, colorScheme) {
  const context = await browser.newContext({ viewport: { width, height: 900 }, colorScheme });
  const page = await context.newPage();
  const problems = [];
  page.on('request', (request) => {
    if (![site, emptySite].includes(new URL(request.url()).origin)) problems.push(`asked for ${request.url()}`);
  });
  page.on('console', (message) => {
    if (!message.text().includes('status of 401')) problems.push(message.text());
  });
  const follow = (locator) => Promise.all([page.waitForEvent('load'), locator.click()]);
  const shows = async (text) => assert.ok((await page.innerText('main')).includes(text), `${page.url()} lacks ${text}`);
  const look = async (name) => {
    if (screenshots) await page.screenshot({ path: path.join(screenshots, `${name}-${width}-${colorScheme}.png`) });
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `${name} scrolls sideways at ${width}px`);
  };
  const signIn = async (offered) => {
    await page.getByLabel('Dashboard token').fill(offered);
    await follow(page.getByRole('button', { name: 'Sign in' }));
  };

  await page.goto(`${site}/?page=2`);
  await signIn('wrong');
  await shows('That is not the token');
  await look('sign-in');
  await signIn(token);
  await shows('51–100 of 132');
  assert.equal(await page.evaluate(() => document.cookie), '');
  await follow(page.getByRole('link', { name: 'Previous' }));
  await look('list');

  await follow(page.locator('.chart a', { hasText: /^\s*ci:/ }));
  await shows('of 44');
  await look('signal');
  await follow(page.locator('.verdicts .fix'));
  await follow(page.locator('.roles a', { hasText: 'author' }));
  await page.getByLabel('Repository').selectOption('acme/billing');
  await page.getByLabel('Search').fill('webhook');
  await follow(page.getByRole('button', { name: 'Filter' }));
  assert.deepEqual([...new URL(page.url()).searchParams.values()], ['fix', 'author', 'webhook', 'acme/billing', '', 'ci']);
  await follow(page.locator('.pulls .title').first());
  await shows('Fix the failing checks');
  await look('pull');
  await follow(page.getByRole('link', { name: 'Open pull requests' }));
  assert.equal(new URL(page.url()).search, '?q=webhook&repo=acme%2Fbilling&signal=ci&verdict=fix&who=author');

  // After Back, the menus must describe the list that is shown.
  await page.goto(site);
  await page.getByLabel('Repository').selectOption('acme/docs');
  await page.getByLabel('Waiting for').selectOption('ben');
  await follow(page.getByRole('button', { name: 'Filter' }));
  assert.match(await page.innerText('.pulls li'), /by (ana|ben).*waiting \d+[hd]/s);
  await page.goBack();
  await shows('of 132');
  assert.deepEqual(await page.locator('.filters select').evaluateAll((menus) => menus.map((menu) => menu.value)), ['', '', '']);

  await page.goto(`${site}/?q=9000`);
  await look('odd');
  await follow(page.locator('.pulls .title', { hasText: '<script>' }));
  assert.equal(await page.locator('main script, main img').count(), 0);
  await look('hostile');

  await page.goto(emptySite);
  await signIn(token);
  await shows('No open pull requests');
  await look('empty');
  await follow(page.getByRole('button', { name: 'Sign out' }));
  await shows('Dashboard token');
  assert.deepEqual(problems, []);
  await context.close();
}

withChromium(async (browser) => {
  await visit(browser, 1280, 'light');
  await visit(browser, 360, 'dark');
});
