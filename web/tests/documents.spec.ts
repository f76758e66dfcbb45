import type { Page } from '@playwright/test';
import fs from 'node:fs';
import { type App, expect, test } from './harness';

const file = 'pipeline/load.json';
const original =
  '\uFEFF{\r\n  "name": "load",\r\n  "unknown": [ 1.0, "\\u0041" ],\r\n  "properties": {\r\n' +
  '    "description": "first",\r\n    "big": 9007199254740993, "price": 1.50,\r\n    "2": 0, "1": 0,\r\n' +
  '    "password": "hunter2",\r\n    "activities": []\r\n  }\r\n}\r\n';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const json = (page: Page) => page.getByRole('textbox', { name: 'JSON of load' });

async function showJson({ page }: App): Promise<void> {
  await button(page, 'JSON').click();
  await expect(json(page)).toBeVisible();
}

async function describeAs(app: App, description: string): Promise<void> {
  await json(app.page).getByText('"first"').dblclick();
  await app.page.keyboard.insertText(description);
  await expect(app.page.getByText('Unsaved', { exact: true })).toBeVisible();
}

test('a save changes only what was edited, and the page never has the secret', async ({ serve, page }) => {
  const replies: Promise<string>[] = [];
  page.on('requestfinished', (request) => {
    if (request.method() === 'POST') replies.push(request.response().then((reply) => reply?.text() ?? ''));
  });
  const app = await serve({ files: { [file]: original } });
  await page.getByRole('treeitem', { name: 'load' }).click();
  await app.save();
  expect(app.read(file)).toBe(original);

  await showJson(app);
  await expect(json(page)).toContainText('9007199254740993');
  await describeAs(app, 'second');
  await page.keyboard.press('Control+s');
  await expect.poll(() => app.read(file)).toBe(original.replace('first', 'second'));

  await button(page, 'Undo').click();
  await app.save();
  expect(app.read(file)).toBe(original);
  await page.keyboard.press('Control+Shift+z');
  await expect(json(page)).toContainText('second');
  expect((await Promise.all(replies)).join()).not.toContain('hunter2');
});

test('unsaved work survives a reload, and a change on disk is never overwritten unseen', async ({ serve, page }) => {
  const app = await serve({ files: { [file]: original } });
  await app.open('pipeline', 'load');
  await showJson(app);
  await describeAs(app, 'mine');
  await page.reload();
  await showJson(app);
  await expect(json(page)).toContainText('mine');
  expect(app.read(file)).toBe(original);

  app.write(file, original.replace('first', 'theirs'));
  await button(page, 'Save').click();
  await expect(page.getByRole('textbox', { name: 'On disk' })).toContainText('theirs');
  await expect(page.getByRole('textbox', { name: 'Your version' })).toContainText('mine');
  expect(app.read(file)).toContain('theirs');
  await app.expectAccessible();
  await button(page, 'Use the version on disk').click();
  await expect(json(page)).toContainText('theirs');

  await button(page, 'Undo').click();
  app.write(file, original.replace('first', 'again'));
  await button(page, 'Compare').click();
  await button(page, 'Overwrite with mine').click();
  await expect.poll(() => app.read(file)).toBe(original.replace('first', 'mine'));

  await expect(page.getByText('Unsaved', { exact: true })).toBeHidden();
  app.write(file, original.replace('first', 'followed'));
  await expect(json(page)).toContainText('followed');
});

test('definitions are made, renamed with their references, and deleted', async ({ serve, page }) => {
  const app = await serve();
  await app.create('Pipeline', 'child');
  const pipeline = { referenceName: 'child', type: 'PipelineReference' };
  const activities = [{ name: 'call', type: 'ExecutePipeline', typeProperties: { pipeline } }];
  app.write('pipeline/parent.json', { name: 'parent', properties: { activities } });
  const parent = app.read('pipeline/parent.json');
  await expect(page.getByRole('treeitem', { name: 'parent' })).toBeVisible();

  const dialog = page.getByRole('dialog');
  await page.getByRole('treeitem', { name: 'child' }).press('F2');
  await expect(dialog.getByRole('listitem')).toHaveText('parent');
  await dialog.getByLabel('Name').fill('../out');
  await page.keyboard.press('Enter');
  await expect(dialog.getByRole('alert')).toContainText('cannot be the name');
  await app.expectAccessible();
  await dialog.getByLabel('Name').fill('子 #1');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('子 #1');
  expect(app.read('pipeline/parent.json')).toBe(parent.replace('child', '子 #1'));

  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await expect(dialog.getByRole('listitem')).toHaveText('parent');
  await dialog.getByRole('button', { name: 'Delete' }).click();
  await expect(dialog).toBeHidden();
  expect(fs.readdirSync(app.path('pipeline'))).toEqual(['parent.json']);
});

test('Ctrl+S saves what is still being typed', async ({ serve, page }) => {
  const app = await serve({ copyOf: 'examples/split-rows' });
  const before = app.read('dataflow/colors.json');
  await app.open('dataflow', 'colors');
  await page.getByRole('group', { name: 'listed', exact: true }).click();
  await page.getByLabel('Step name').fill('parted');
  await page.keyboard.press('Control+s');
  await expect.poll(() => app.read('dataflow/colors.json')).toBe(before.replaceAll('listed', 'parted'));
});
