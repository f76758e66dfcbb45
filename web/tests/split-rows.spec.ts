import fs from 'node:fs';
import { addStep, chooseDataset, example, openTab, pickColumn, previewRow, rowOf, runFlow, textbox } from './flowPage';
import { expect, test } from './harness';

const inputs = ['horizontal1.csv', 'horizontal2.csv'].map((name) => `data/lake/files/horizontal/${name}`);

test('builds the job that splits a column into rows, from an empty folder', async ({ page, serve }) => {
  const app = await serve({ files: Object.fromEntries(inputs.map((file) => [file, example(`split-rows/${file}`)])) });
  await app.create('Data flow', 'colors');

  await page.getByRole('button', { name: 'Add source' }).click();
  await chooseDataset(page, { name: 'horizontal', connection: 'lake', clicks: ['files', 'horizontal'] });
  await page.getByRole('button', { name: 'Add to Wildcard paths' }).click();
  await textbox(page, 'Wildcard paths 1').fill('/horizontal/*.csv');
  await openTab(page, 'Projection');
  await page.getByRole('button', { name: 'Import schema' }).click();
  await page.getByRole('combobox', { name: 'Type of UserId' }).selectOption('string');
  await expect(previewRow(page, 'source1', 1)).toHaveText(['1', 'teal,ochre,plum']);

  await addStep(page, 'Derived column', 'derive1');
  await pickColumn(page, rowOf(page, 'Columns 1'), 'Column', 'FavoriteColor');
  await textbox(rowOf(page, 'Columns 1'), 'Expression').fill('split(FavoriteColor, ",")');
  await expect(previewRow(page, 'derive1', 1)).toHaveText(['1', '["teal","ochre","plum"]']);

  await addStep(page, 'Flatten', 'flatten1');
  await page.getByRole('combobox', { name: 'Unroll by' }).selectOption('FavoriteColor');
  await expect(previewRow(page, 'flatten1', 2)).toHaveText(['1', 'ochre']);

  await addStep(page, 'Sink', 'sink1');
  await chooseDataset(page, { name: 'vertical', connection: 'lake', typed: { Folder: 'files/vertical' } });
  await textbox(page, 'Output to single file').fill('vertical.csv');
  await page.getByRole('checkbox', { name: 'Quote all values' }).check();
  await expect(previewRow(page, 'sink1', 2)).toHaveText(['1', 'ochre']);
  expect(fs.existsSync(app.path('data/lake/files/vertical'))).toBe(false);

  await runFlow(page);
  expect(app.read('data/lake/files/vertical/vertical.csv')).toBe(example('split-rows/expected/vertical.csv'));
  expect(fs.readdirSync(app.path('data/lake/files/vertical'))).toEqual(['vertical.csv']);
});
