import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { type App, expect, program, repository, test } from './harness';
import {
  addActivity,
  choiceOf,
  chooseFromNewMenu,
  declare,
  fillNewDataset,
  nodeOf,
  openTab,
  runPipeline,
  setField,
} from './pipelinePage';

const example = (file: string) => fs.readFileSync(path.join(repository, 'examples/daily-sales', file), 'utf8');
const input = (day: string) => `data/blob/store-a/sales/2021/01/${day}/till-1.xml`;

const columnTypes = {
  kind: 'String',
  id: 'Int64',
  order_date: 'DateTime',
  customer_code: 'String',
  product_code: 'String',
  unit_price: 'Decimal',
  quantity: 'Int32',
  consumption_tax: 'Decimal',
};

/** A decimal column has more zeros than the expected file writes. */
const rowsOf = (text: string) =>
  text
    .replace(/(\.\d\d)0+\b/g, '$1')
    .trim()
    .split(/\r?\n/);

function expectOutput(app: App, day: string): void {
  const file = app.path(`data/lake/sales/store-a/2021/01/${day}/till-1.parquet`);
  const written = execFileSync(program, ['convert', file, '-o', '-'], { encoding: 'utf8', stdio: 'pipe' });
  expect(rowsOf(written)).toEqual(rowsOf(example(`expected/2021-01-${day}.csv`)));
}

test('daily sales are built from nothing, run, and follow their trigger', async ({ page, serve }) => {
  const app = await serve({ files: { [input('01')]: example(input('01')), [input('02')]: example(input('02')) } });
  const passDay = async () => {
    await setField(page, 'store', '@pipeline().parameters.store');
    await setField(page, 'folderPath', "@{formatDateTime(pipeline().parameters.windowStart, 'yyyy/MM/dd')}");
  };

  await test.step('datasets', async () => {
    await chooseFromNewMenu(page, 'Dataset');
    await expect(page.getByRole('button', { name: 'store-a' })).toBeVisible();
    await app.expectAccessible();
    await fillNewDataset(page, { name: 'sales_xml', connection: 'blob', clicks: ['store-a', 'sales'], format: 'XML' });
    await declare(page, 'Parameters', ['store', 'folderPath']);
    await openTab(page, 'Settings');
    await setField(page, 'Container', '@dataset().store');
    await setField(page, 'Folder', 'sales/@{dataset().folderPath}');
    await app.expectAccessible();
    await app.save();

    await chooseFromNewMenu(page, 'Dataset');
    await fillNewDataset(page, {
      name: 'sales_parquet',
      connection: 'lake',
      connectionType: 'Azure Data Lake Storage Gen2',
      typed: { Folder: 'sales' },
      format: 'Parquet',
    });
    await declare(page, 'Parameters', ['store', 'folderPath']);
    await openTab(page, 'Settings');
    await setField(page, 'Folder', '@{dataset().store}/@{dataset().folderPath}');
    await app.save();
  });

  await test.step('pipeline', async () => {
    await app.create('Pipeline', 'ingest_sales');
    await declare(page, 'Parameters', ['store', 'windowStart']);
    await addActivity(page, 'Validation', 'Files have arrived');
    await openTab(page, 'Settings');
    await choiceOf(page, 'Dataset').selectOption('sales_xml');
    await passDay();
    await setField(page, 'Timeout', '0.00:00:02');
    await setField(page, 'Seconds between looks', '1');
    await choiceOf(page, 'The folder must').selectOption({ label: 'Have files' });

    await addActivity(page, 'Copy', 'XML to Parquet', 'Files have arrived');
    await openTab(page, 'Source');
    await choiceOf(page, 'Source dataset').selectOption('sales_xml');
    await passDay();
    await setField(page, 'Wildcard file name', '*.xml');
    await openTab(page, 'Sink');
    await choiceOf(page, 'Sink dataset').selectOption('sales_parquet');
    await passDay();
  });

  await test.step('mapping', async () => {
    await openTab(page, 'Mapping');
    await page.getByRole('button', { name: 'Import schema' }).click();
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('store').fill('store-a');
    await dialog.getByLabel('folderPath').fill('2021/01/01');
    await dialog.getByRole('button', { name: 'Import' }).click();
    await page.getByLabel('Collection reference').selectOption({ label: 'dataset.record [ ]' });
    await page.getByRole('button', { name: 'All leaves' }).click();
    await setField(page, "Name of ['@kind']", 'kind');
    for (const [name, type] of Object.entries(columnTypes)) await choiceOf(page, `Type of ${name}`).selectOption(type);
  });

  await test.step('run', async () => {
    const status = await runPipeline(page, { store: 'store-a', windowStart: '2021-01-01T00:00:00Z' });
    await expect(status).toHaveText('Succeeded');
    await expect(nodeOf(page, 'XML to Parquet')).toContainText('Succeeded');
    expectOutput(app, '01');
    expect(JSON.parse(app.read('pipeline/ingest_sales.json'))).toMatchObject({
      properties: {
        activities: [
          { typeProperties: { sleep: 1, childItems: true } },
          {
            dependsOn: [{ activity: 'Files have arrived', dependencyConditions: ['Succeeded'] }],
            typeProperties: { source: { type: 'XmlSource' }, sink: { type: 'ParquetSink' } },
          },
        ],
      },
    });
  });

  await test.step('trigger', async () => {
    await chooseFromNewMenu(page, 'Trigger');
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('Name').fill('store_a_daily');
    await dialog.getByLabel('Type').selectOption({ label: 'Tumbling window' });
    await dialog.getByRole('button', { name: 'Create' }).click();
    await choiceOf(page, 'Pipeline').selectOption('ingest_sales');
    await setField(page, 'store', 'store-a');
    await setField(page, 'windowStart', '@trigger().outputs.windowStartTime');
    await setField(page, 'Start', '2021-01-01T00:00:00Z');
    await setField(page, 'End', '2021-01-04T00:00:00Z');
    await setField(page, 'Windows at once', '2');
    await app.save();
    execFileSync(program, ['check', app.folder], { stdio: 'pipe' });
  });

  await test.step('windows', async () => {
    const day = (name: string) => page.getByRole('button', { name: `January ${name}`, exact: true });
    await page.getByRole('button', { name: 'Calendar' }).click();
    await expect(day('2, Due 1')).toBeVisible();
    await page.getByRole('button', { name: 'Start', exact: true }).click();
    await expect(page.getByRole('dialog')).toContainText('3 windows are due');
    await page.getByRole('dialog').getByRole('button', { name: 'Start', exact: true }).click();
    for (const name of ['1, Succeeded 1', '2, Succeeded 1', '3, Failed 1', '4']) await expect(day(name)).toBeVisible();
    expectOutput(app, '02');
    await app.expectAccessible();

    app.write(input('03'), example(input('02')));
    await page.getByRole('button', { name: 'Rerun this window' }).click();
    await expect(day('3, Succeeded 1')).toBeVisible();
    await page.getByRole('button', { name: 'Stop' }).click();
    await expect(page.getByRole('status').filter({ hasText: 'Stopped' })).toBeVisible();
  });
});
