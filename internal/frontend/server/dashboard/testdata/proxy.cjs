// Uses the dashboard on a phone, through an HTTPS proxy, while its verdicts are in trouble.
const assert = require('node:assert/strict');
const path = require('node:path');
const { withChromium } = require('./chromium.cjs');

const [site, token, screenshots] = process.argv.slice(2);

withChromium(async (browser) => {
  const context = await browser.newContext({ viewport: { width: 390, height: 720 }, ignoreHTTPSErrors: true });
  const page = await context.newPage();
  const follow = (locator) => Promise.all([page.waitForEvent('load'), locator.click()]);
  const row = (number) => page.locator('.pulls li', { has: page.locator(`a.title[href="/pulls/acme/shop/${number}"]`) });

  await page.goto(site);
  await page.getByLabel('Dashboard token').fill(token);
  await follow(page.getByRole('button', { name: 'Sign in' }));
  const [cookie] = await context.cookies();
  assert.ok(cookie.secure && cookie.httpOnly && page.url().startsWith(site));
  if (screenshots) await page.screenshot({ path: path.join(screenshots, 'troubled-390.png'), fullPage: true });

  const first = await page.locator('.pulls li').first().boundingBox();
  assert.ok(first.y + first.height <= 720, `the first pull request ends at ${first.y + first.height}px`);
  assert.match(await page.getByRole('status').innerText(), /1 pull request not judged yet.*1 verdict out of date.*rate limit/s);
  assert.match(await row(1).innerText(), /UNKNOWN.*out of date/s);
  assert.match(await row(2).innerText(), /FIX.*shares its head commit with #3/s);
  assert.match(await row(4).innerText(), /shadow mode/);
  assert.match(await row(5).innerText(), /Unreadable now.*502/s);
  assert.equal(await row(6).locator('.title').innerText(), '::error:: stays ##[as typed]');
  assert.equal(await row(7).locator('.title').innerText(), 'acme/shop#7');
  assert.equal(await row(8).locator('.title').evaluate((title) => getComputedStyle(title).direction), 'rtl');
  assert.match(await row(9).innerText(), /Only listed.*Not judged yet/s);
  assert.deepEqual(await page.locator('.roles a span').allInnerTexts(), ['9', '3', '0', '3', '0']);

  for (const [number, text] of [[1, /rate limit/], [2, /shares its head/], [5, /Signals when it was last read/]]) {
    await page.goto(`${site}/pulls/acme/shop/${number}`);
    assert.match(await page.innerText('main'), text);
    assert.doesNotMatch(await page.innerText('main'), /Merge it|Nothing stands in the way/);
  }

  assert.equal((await page.goto(`${site}/assets/..%2ftemplates%2flist.html`)).status(), 404);
  await follow(page.getByRole('link', { name: 'All open pull requests' }));

  await follow(page.getByRole('button', { name: 'Sign out' }));
  await context.addCookies([cookie]);
  for (let replica = 0; replica < 2; replica++) assert.equal((await context.request.get(site)).status(), 401);
});
