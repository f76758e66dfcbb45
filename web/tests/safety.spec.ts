import fs from 'node:fs';
import path from 'node:path';
import { type App, expect, test } from './harness';

const markup = '<img src=x onerror=alert(1)><b>bold</b>';
const folder = 'data/lake/files/horizontal';

function flowOf(...scriptLines: string[]) {
  const dataset = { referenceName: 'horizontal', type: 'DatasetReference' };
  return { type: 'MappingDataFlow', typeProperties: { sources: [{ name: 'rows', dataset }], scriptLines } };
}

const reading = (pattern: string) => flowOf(`source(allowSchemaDrift: true, wildcardPaths: ['${pattern}']) ~> rows`);

/** What the server says to a call that the page could make. */
async function ask(app: App, route: string, body: object): Promise<string> {
  const { origin, searchParams } = new URL(app.address);
  const headers = { Authorization: `Bearer ${searchParams.get('token')}` };
  const reply = await fetch(`${origin}/designer/${route}`, { method: 'POST', headers, body: JSON.stringify(body) });
  return reply.text();
}

/** The rows of a flow that is not saved, and what is wrong with it. */
async function preview(app: App, properties: object): Promise<string> {
  const drafts = [{ kind: 'dataflow', name: 'draft', text: JSON.stringify(properties) }];
  const request = { flow: 'draft', stream: 'rows', drafts };
  return (await ask(app, 'flows/preview', request)) + (await ask(app, 'flows/status', request));
}

test('markup in a cell, a column name, a name or an error shows as text', async ({ serve, page }) => {
  const fail = { name: markup, type: 'Fail', typeProperties: { message: markup, errorCode: markup } };
  const app = await serve({
    copyOf: 'examples/split-rows',
    files: {
      [`${folder}/markup.txt`]: `${markup}\n${markup}\n`,
      'dataflow/shown.json': { properties: { ...reading('horizontal/markup.txt'), folder: { name: markup } } },
      'dataflow/wrong.json': { properties: flowOf('source() ~> rows', `rows derive(a = {${markup}}) ~> bad`) },
      'pipeline/fails.json': { properties: { activities: [fail] } },
    },
  });
  const expectNoElements = () => expect(page.locator('img[src=x], b')).toHaveCount(0);

  await app.open('dataflow', 'shown');
  await page.getByRole('group', { name: 'rows', exact: true }).click();
  await expect(page.getByRole('columnheader', { name: markup })).toBeVisible();
  await expect(page.getByRole('gridcell')).toHaveText(markup);
  await expectNoElements();

  await app.open('dataflow', 'wrong');
  await page.getByRole('button', { name: /^\d+ problems?$/ }).click();
  await expect(page.getByRole('dialog')).toContainText(markup);
  await expectNoElements();

  await app.open('pipeline', 'fails');
  await expect(page.getByRole('group', { name: markup })).toBeVisible();
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await expect(page.getByText('Failed').first()).toBeVisible();
  await expect(page.getByText(markup).first()).toBeVisible();
  await expectNoElements();
});

test('no call reads or writes outside the factory, by a path or by a link', async ({ serve }) => {
  const app = await serve({ copyOf: 'examples/split-rows' });
  const outside = app.path('../outside');
  const files = { 'private.csv': 'a\nprivate\n', 'flow.json': JSON.stringify({ properties: flowOf('private') }) };
  for (const [name, content] of Object.entries(files)) app.write(`../outside/${name}`, content);
  const link = (from: string, to = '') => {
    fs.mkdirSync(path.dirname(app.path(from)), { recursive: true });
    fs.symlinkSync(path.join(outside, to), app.path(from));
  };
  link('data/lake/files/folder');
  link('data/lake/files/file.csv', 'private.csv');
  link('data/far');
  link('dataflow/linked.json', 'flow.json');
  link('parameters/colors');
  fs.symlinkSync('horizontal', app.path('data/lake/files/inner'));
  expect(await preview(app, reading('inner/*.csv'))).toContain('teal');

  const service = (name: string) => ({ kind: 'linkedService', name, text: '{"type": "AzureBlobFS"}' });
  const browse = (name: string, at: string) =>
    ask(app, 'resources/browse', { service: name, path: at, drafts: [service(name)] });
  const refusals = [
    ...['folder/*', 'file.csv', 'f*.csv', '../../../../outside/*'].map((pattern) => preview(app, reading(pattern))),
    browse('lake', 'files/folder'),
    browse('lake', '../../../outside'),
    browse('far', ''),
    browse('../../outside', ''),
    ask(app, 'documents/open', { kind: 'dataflow', name: 'linked' }),
    ask(app, 'flows/outline', { flow: 'linked' }),
    ask(app, 'flows/values/save', { flow: 'colors', name: 'new', values: {} }),
  ];
  for (const reply of await Promise.all(refusals)) {
    expect(reply).toMatch(/"(outside-factory|path-outside-store)"/);
    expect(reply).not.toContain('"private');
  }
  expect(await ask(app, 'dropped/table', { id: path.join(outside, 'private.csv') })).toContain('unknown-resource');
  expect(await ask(app, 'documents/create', { kind: 'pipeline', name: '../../outside/p', text: '{}' })).toContain(
    'bad-request',
  );
  expect(fs.readdirSync(outside).sort()).toEqual(Object.keys(files).sort());

  const bound = await serve({ copyOf: app.folder, flags: ['--connect', `lake=${app.path('..')}`] });
  const throughLink = { service: 'lake', path: 'factory/data/lake/files/folder' };
  expect(await ask(bound, 'resources/browse', throughLink)).toContain('private.csv');
});

test('no view is sent a secret that a definition holds', async ({ serve, page }) => {
  const secret = 'hunter2-hunter2';
  const replies: Promise<string>[] = [];
  page.on('requestfinished', (request) => {
    if (request.method() === 'POST') replies.push(request.response().then((reply) => reply?.text() ?? ''));
  });
  const connectionString = `Server=db.invalid;Password=${secret}`;
  const parameters = { password: { type: 'string', defaultValue: secret } };
  const message = {
    type: 'Expression',
    value: '@concat(pipeline().parameters.password, pipeline().globalParameters.token)',
  };
  const activities = [{ name: 'tell', type: 'Fail', typeProperties: { message, errorCode: '1' } }];
  const app = await serve({
    files: {
      'factory/shop.json': { properties: { globalParameters: { token: { type: 'string', value: secret } } } },
      'linkedService/db.json': { properties: { type: 'AzureSqlDatabase', typeProperties: { connectionString } } },
      'pipeline/p.json': { properties: { parameters, activities } },
    },
  });
  await app.open('factory', 'shop');
  await expect(page.getByRole('textbox')).toContainText('**********');
  await app.open('linkedService', 'db');
  await expect(page.getByText('Stand-in', { exact: true })).toBeVisible();
  await app.open('pipeline', 'p');
  const evaluated = page.waitForResponse('**/expressions/check');
  await page.getByRole('group', { name: 'tell' }).click();
  await evaluated;
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await expect(page.getByRole('dialog')).toBeVisible();
  expect((await Promise.all(replies)).filter((reply) => reply.includes(secret))).toEqual([]);
});
