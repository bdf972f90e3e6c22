// Uses the dashboard of a running server, whose token was read from a file with a newline.
const assert = require('node:assert/strict');
const { withChromium } = require('../dashboard/testdata/chromium.cjs');

const [site, token] = process.argv.slice(2);

withChromium(async (browser) => {
  const page = await browser.newPage();
  const follow = (locator) => Promise.all([page.waitForEvent('load'), locator.click()]);
  const titles = () => page.locator('.pulls .title').allInnerTexts();
  const search = async (text) => {
    await page.goto(site);
    await page.getByLabel('Search').fill(text);
    await follow(page.getByRole('button', { name: 'Filter' }));
    return titles();
  };

  await page.goto(site);
  await page.getByLabel('Dashboard token').fill(token);
  await follow(page.getByRole('button', { name: 'Sign in' }));
  assert.deepEqual(await titles(), ['Asked of her', 'Her own hotfix', 'Unreadable now']);
  assert.doesNotMatch(await page.innerText('main'), /acme\/shop/);

  await page.getByLabel('Waiting for').selectOption('carol');
  await follow(page.getByRole('button', { name: 'Filter' }));
  assert.deepEqual(await titles(), ['Her own hotfix', 'Asked of her']);
  assert.match(await page.innerText('main'), /Waiting on carol.*Fix test.*by carol.*waiting \d+[mhd].*Review it.*by alice/s);

  assert.deepEqual(await search('@carol'), ['Her own hotfix']);
  assert.deepEqual(await search('https://github.com/acme/store/pull/3/files'), ['Unreadable now']);
  await follow(page.locator('.pulls .title'));
  assert.match(await page.innerText('main'), /Unreadable now.*Open #3.*No verdict.*Signals when it was last read/s);
  assert.doesNotMatch(await page.innerText('main'), /Merge it/);
});
