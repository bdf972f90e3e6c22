// Drives `pullgate mcp` with the official TypeScript SDK, which checks each result
// against its tool's output schema, and compares the results with the commands'.
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');

const run = (line, input) => spawnSync('pullgate', line.split(' '), { input, encoding: 'utf8' });

// A plan names the time at which it was made.
const timeless = (json) => JSON.parse(json.replace(/\d{4}-?\d\d-?\d\d[T _-]?\d\d:?\d\d(:?\d\d)?/g, 'TIME'));

async function use(client) {
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name).sort(), ['check', 'inbox', 'ready', 'review_prepare', 'review_submit', 'triage']);
  for (const tool of tools) {
    assert.ok(tool.description && tool.inputSchema.properties[tool.name === 'inbox' ? 'user' : 'pr'] && tool.outputSchema && tool.annotations.readOnlyHint, tool.name);
  }
  assert.deepEqual(tools.find((tool) => tool.name === 'review_submit').inputSchema.required, ['findings', 'diff_id', 'read']);

  const same = async (name, input, line, stdin) => {
    const reply = await client.callTool({ name, arguments: input });
    assert.ok(!reply.isError, reply.content[0].text);
    assert.deepEqual(JSON.parse(reply.content[0].text), reply.structuredContent);
    assert.deepEqual(timeless(reply.content[0].text), timeless(run(`${line} --json`, stdin).stdout));
    return reply.structuredContent;
  };
  await same('ready', { pr: 'acme/shop#7', strict: true }, 'ready 7 --strict');
  await same('triage', { pr: 7, waive: ['size'] }, 'triage 7 --waive size');
  const checked = await same('check', { pr: '#7', enforcement: 'strict' }, 'check 7 --enforcement strict --dry-run');
  assert.ok(checked.plan.some((step) => step.path), 'no report file is planned');

  const task = await same('review_prepare', { pr: '7', bundle: 1 }, 'review 7 --prepare --bundle 1');
  const answer = {
    diff_id: task.diff_id,
    read: task.bundles[0].paths,
    findings: [{
      path: 'cart/total.go', quote: 'return sum / count', severity: 'high', lens: 'correctness',
      claim: 'It divides by zero.', failure: 'An empty cart panics.', fix: 'Return 0 for no items.',
    }],
  };
  const review = await same('review_submit', { pr: '7', ...answer }, 'review 7 --findings - --dry-run', JSON.stringify(answer));
  assert.deepEqual([review.complete, review.findings[0].line], [true, 4]);

  const failure = await client.callTool({ name: 'ready', arguments: { pr: '404' } });
  assert.ok(failure.isError);
  assert.equal(`pullgate: ${failure.content[0].text}\n`, run('ready 404').stderr);
}

async function main() {
  const client = new Client({ name: 'test', version: '1' });
  const noise = [];
  client.onerror = (error) => noise.push(error);
  // --verbose makes the most output that could stray onto stdout.
  await client.connect(new StdioClientTransport({ command: 'pullgate', args: ['mcp', '--verbose'], env: process.env, stderr: 'ignore' }));
  try {
    await use(client);
    assert.deepEqual(noise, []);
  } finally {
    await client.close();
  }
}

main();
