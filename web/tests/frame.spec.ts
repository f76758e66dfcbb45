import { expect, test } from './harness';

test('the printed address opens the designer, and the token leaves it', async ({ serve, page }) => {
  const asked: string[] = [];
  page.on('request', (request) => asked.push(new URL(request.url()).origin));
  const app = await serve();
  expect(page.url()).not.toContain('token');
  await page.reload();
  await expect(page.getByText('This factory is empty')).toBeVisible();
  await app.expectAccessible();
  expect(new Set(asked)).toEqual(new Set([new URL(app.address).origin]));

  await page.goto(app.address.replace(/=.*/, '=wrong'));
  await expect(page.getByText('This page needs its token')).toBeVisible();
  await app.expectAccessible();
});

test('the tree is searched by keyboard, in either language and theme', async ({ serve, page }) => {
  await serve({ copyOf: 'examples/daily-sales' });
  await page.keyboard.press('Control+k');
  await page.keyboard.type('ingest_sales');
  await expect(page.getByRole('treeitem', { name: 'Connections' })).toBeHidden();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('ingest_sales');

  await page.getByRole('button', { name: 'Theme' }).press('Enter');
  await expect(page.getByRole('menuitemradio', { checked: true })).toBeFocused();
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Language' }).click();
  await page.getByRole('menuitemradio', { name: '日本語' }).click();
  await page.reload();
  await expect(page.getByRole('button', { name: '保存', exact: true })).toBeVisible();
  await expect(page.locator('html')).toHaveAttribute('lang', 'ja');
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
});

test('a broken file is an error state until it is mended', async ({ serve, page }) => {
  const app = await serve({ files: { 'pipeline/broken.json': '{\n"properties": {,' } });
  await page.getByRole('treeitem', { name: 'broken' }).click();
  await expect(page.getByRole('alert')).toContainText('pipeline/broken.json · line 2');
  await app.expectAccessible();
  app.write('pipeline/broken.json', { properties: { activities: [] } });
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('broken');
});

test('a template opens read-only', async ({ serve, page }) => {
  const resource = {
    name: "[concat(parameters('factoryName'), '/load')]",
    type: 'Microsoft.DataFactory/factories/pipelines',
    properties: { activities: [] },
  };
  const template = {
    $schema: 'deploymentTemplate.json#',
    contentVersion: '1.0.0.0',
    parameters: { factoryName: { type: 'string', defaultValue: 'shop' } },
    resources: [resource],
  };
  await serve({ files: { 'ARMTemplateForFactory.json': template } });
  await page.getByRole('treeitem', { name: 'load' }).click();
  await expect(page.getByRole('main').getByText('Read-only')).toBeVisible();
  await expect(page.getByRole('button', { name: /^(Save|New)$/ })).toHaveCount(0);
});
