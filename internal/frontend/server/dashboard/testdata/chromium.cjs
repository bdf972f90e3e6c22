const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { chromium } = require('playwright-core');

// withChromium runs a test in the headless Chromium on PATH.
exports.withChromium = async (test) => {
  const executablePath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, 'chromium')).find(fs.existsSync);
  assert.ok(executablePath, 'chromium is not on PATH');
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  try {
    await test(browser);
  } finally {
    await browser.close();
  }
};
