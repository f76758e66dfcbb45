import type { Page } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { textbox } from './flowPage';
import { expect, program, test } from './harness';
import { button } from './mappingPage';

const choose = (page: Page, name: string, content: string | Buffer) =>
  page
    .getByLabel('File', { exact: true })
    .setInputFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });

async function downloaded(page: Page, format: string): Promise<string> {
  const download = page.waitForEvent('download');
  await button(page, `Download ${format}`).click();
  return (await download).path();
}

test('a newcomer tries the sample, and chooses its records', async ({ page, serve }) => {
  const app = await serve();
  await expect(page.getByText('This folder has no definitions yet.')).toBeVisible();
  await app.expectAccessible();
  await button(page, 'Try a sample').click();
  await expect(page.getByText('3 rows, 7 columns')).toBeVisible();
  const records = page.getByRole('combobox', { name: 'Records' });
  await expect(records.getByRole('option')).toHaveText([
    '/shop/order (3 records)',
    '/shop/order/line (5 records)',
    '/shop (a row for each document)',
  ]);
  await button(page, 'A row per item of…').click();
  await page.getByRole('menuitem', { name: 'line' }).click();
  await expect(page.getByText('5 rows, 9 columns')).toBeVisible();
  await app.expectAccessible();
  await records.selectOption('/shop/order/line');
  await expect(page.getByRole('columnheader', { name: '@sku', exact: true })).toBeAttached();

  const parquet = await downloaded(page, 'Parquet');
  const rows = execFileSync(program, ['convert', parquet, '-o', '-'], { stdio: 'pipe' }).toString().split('\n');
  expect(rows).toHaveLength(7);
  expect(rows[2]).toContain('CUP-07,1,12.00');

  const kept = () => fs.readdirSync(app.path('data/.millrace/transfers'), { recursive: true }).join();
  expect(kept()).toContain('orders.xml');
  await button(page, 'Close the file').click();
  await expect.poll(kept).not.toContain('orders.xml');
});

test('a file larger than one request keeps its late field and its long numbers', async ({ page, serve }) => {
  await serve();
  const line = '{"id":9007199254740993,"text":"<img src=x onerror=alert(1)>"}\n';
  await choose(page, 'big [1].jsonl', `${line.repeat(300_000)}{"late":true}\n`);
  await expect(page.getByText('First 100 rows, 3 columns')).toBeVisible({ timeout: 20_000 });
  await expect(page.getByRole('gridcell', { name: '9007199254740993' }).first()).toBeVisible();
  await expect(page.getByRole('gridcell', { name: '<img src=x onerror=alert(1)>' }).first()).toBeVisible();
  const lines = fs.readFileSync(await downloaded(page, 'CSV'), 'utf8').split('\n');
  expect([lines.length, lines.at(-2)]).toEqual([300_003, ',,true']);
});

test('a file that is dragged in, and cannot be read, is mended by an option', async ({ page, serve }) => {
  await serve();
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array([0x61, 0x0a, 0x89, 0xcd, 0x93, 0xb6, 0x0a])], 'names.csv'));
    return transfer;
  });
  await page.getByText('Drop a file here').dispatchEvent('drop', { dataTransfer });
  await expect(page.getByRole('alert')).toContainText('UTF-8');
  await button(page, 'Reading options').click();
  await page.getByLabel('Encoding').selectOption('Shift_JIS');
  await expect(page.getByRole('gridcell', { name: '河童' })).toBeVisible();
});

test('saving a workbook as a flow overwrites nothing', async ({ page, serve }) => {
  const app = await serve({ copyOf: 'examples/nested-xml' });
  execFileSync(program, ['convert', app.path('expected/fixed.csv'), '-o', app.path('book.xlsx')], { stdio: 'pipe' });
  const before = app.read('dataflow/fixed.json');
  await choose(page, 'book.xlsx', fs.readFileSync(app.path('book.xlsx')));
  await button(page, 'Save as a flow').click();
  const dialog = page.getByRole('dialog');
  await textbox(dialog, 'Name').fill('fixed');
  await button(dialog, 'Save').click();
  await expect(dialog.getByRole('alert')).toContainText('fixed');
  expect([app.read('dataflow/fixed.json'), fs.existsSync(app.path('data/local_files'))]).toEqual([before, false]);
  await textbox(dialog, 'Name').fill('book');
  await button(dialog, 'Save').click();
  await expect(dialog).toBeHidden();
  execFileSync(program, ['run', app.folder, 'book'], { stdio: 'pipe' });
  expect(app.read('data/local_files/files/book/out/book.csv')).toBe(app.read('expected/fixed.csv'));
});
