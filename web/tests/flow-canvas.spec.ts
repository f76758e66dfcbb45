import type { Page } from '@playwright/test';
import {
  addStep,
  factoryOf,
  openTab,
  pickColumn,
  previewOf,
  previewRow,
  renameStep,
  rowOf,
  selectStep,
  stepOf,
  textbox,
} from './flowPage';
import { type App, expect, test } from './harness';
import { activity, definition } from './pipelinePage';

const source = 'source(output(id as long, name as string),allowSchemaDrift:true)~>rows';
const csv = 'id,name,<i>note</i>\n9007199254740993,<img src=x>,a\n2,ann,b\n3,,c\n';

async function savedScript(app: App): Promise<string[]> {
  await app.save();
  const file = JSON.parse(app.read('dataflow/flow.json')) as {
    properties: { typeProperties: { scriptLines: string[] } };
  };
  return file.properties.typeProperties.scriptLines;
}

const edgeOf = (page: Page, step: string) => page.locator(`[data-edge="${step} 0"]`);

test('adds, drops, connects, renames, deletes and undoes', async ({ page, serve }) => {
  const dataflow = { referenceName: 'flow', type: 'DataFlowReference', datasetParameters: { rows: { day: 1 } } };
  const caller = definition('pipeline', 'caller', { activities: [activity('Flow', 'ExecuteDataFlow', { dataflow })] });
  const app = await serve({ files: { ...factoryOf([source, 'rows sink()~>out'], csv), ...caller } });
  await app.open('dataflow', 'flow');

  await page.getByRole('button', { name: 'Add step' }).click();
  await page.getByRole('button', { name: 'Filter' }).hover();
  await page.mouse.down();
  await page.mouse.move(600, 600, { steps: 2 });
  await edgeOf(page, 'out').hover();
  await edgeOf(page, 'out').hover();
  await page.mouse.up();
  await expect(stepOf(page, 'filter1')).toContainText('Unfinished');
  await expect(edgeOf(page, 'filter1')).toHaveText('3');
  await expect(previewOf(page, 'rows')).toBeVisible();
  await textbox(page, 'Keep rows where').fill('rows@id > 2');
  await expect(edgeOf(page, 'out')).toHaveText('2');

  await addStep(page, 'Join', 'join1');
  await stepOf(page, 'rows').locator('.source').dragTo(stepOf(page, 'join1').locator('.target').nth(1));
  await expect(page.getByRole('combobox', { name: 'Right input' })).toHaveValue('rows');
  await stepOf(page, 'join1').press('Delete');
  await expect(stepOf(page, 'join1')).toBeHidden();
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect(stepOf(page, 'join1')).toBeVisible();
  await page.getByRole('button', { name: 'Redo' }).click();

  await selectStep(page, 'rows');
  await renameStep(page, 'people');
  await expect(previewRow(page, 'people', 2)).toHaveText(['2', 'ann', 'b']);
  expect(await savedScript(app)).toEqual([
    source.replace('rows', 'people'),
    'people filter(people@id > 2) ~> filter1',
    'filter1 sink()~>out',
  ]);
  await page.getByRole('button', { name: /^Save all/ }).click();
  await expect.poll(() => app.read('pipeline/caller.json')).toMatch(/"datasetParameters": {\s*"people": {/);
});

test('shows values as they are, with types, drift and statistics', async ({ page, serve }) => {
  const app = await serve({
    files: factoryOf([source, 'rows derive(both = @(id = id, tags = [name])) ~> nested'], csv),
  });
  await app.open('dataflow', 'flow');
  await selectStep(page, 'rows');
  await expect(previewRow(page, 'rows', 1)).toHaveText(['9007199254740993', '<img src=x>', 'a']);
  await previewOf(page, 'rows').getByRole('columnheader', { name: 'name' }).click();
  await expect(page.getByRole('region', { name: 'Statistics of name' })).toContainText('Nulls1 / 3');
  await app.expectAccessible();

  await selectStep(page, 'nested');
  await openTab(page, 'Inspect');
  const lines = page.getByRole('tabpanel', { name: 'Inspect' }).getByRole('listitem');
  await expect(lines).toHaveText([/^idlong/, /^name/, /^<i>note<\/i>Drifted/, /^both/, /^idlong/, /^tagsstring\[\]/]);
  await app.expectAccessible();
});

test('keeps the script and the canvas in step', async ({ page, serve }) => {
  const app = await serve({ files: factoryOf([source], csv) });
  await app.open('dataflow', 'flow');
  await page.getByRole('button', { name: 'Script' }).click();
  const script = textbox(page, 'Script of flow');
  await script.fill(`${source}\nrows filter(id >) ~> few`);
  await expect(page.getByRole('button', { name: /expected an expression/ })).toBeVisible();
  await expect(stepOf(page, 'rows')).toBeVisible();
  await script.fill(`${source}\nrows filter(di > 2) ~> few`);
  await expect(stepOf(page, 'few')).toContainText('Error');
  await expect(script.locator('.cm-lintRange-error')).toHaveText('di');
  await app.expectAccessible();

  await stepOf(page, 'few').press('Delete');
  await expect(script).toHaveText(source);
});

test("turns the Sorter's field rules into a step before it", async ({ page, serve }) => {
  const app = await serve({ files: factoryOf([source], csv) });
  await app.open('dataflow', 'flow');
  await selectStep(page, 'rows');
  await addStep(page, 'Sort', 'sort1');
  await page.getByRole('button', { name: 'Add Sort key to Sort conditions' }).click();
  await pickColumn(page, rowOf(page, 'Sort conditions 1'), 'Column', 'id');
  await openTab(page, 'Incoming fields');
  await page.getByRole('button', { name: 'Add Rule to Field rules' }).click();
  await textbox(rowOf(page, 'Field rules 2'), 'Detail').fill('name');
  await expect(previewRow(page, 'sort1', 1)).toHaveText(['2', 'b']);
  await expect(stepOf(page, 'sort1Fields1')).toBeVisible();
  await app.expectAccessible();
});

test('says when a preview rests on a sample, and cancels one', async ({ page, serve }) => {
  const app = await serve({ files: factoryOf([source], `id,name\n${'1,a\n'.repeat(20_000)}`) });
  await app.open('dataflow', 'flow');
  await page.route('**/flows/preview', () => undefined, { times: 1 });
  await selectStep(page, 'rows');
  await page.getByRole('button', { name: 'Cancel' }).click();
  await page.getByRole('button', { name: 'Preview again' }).click();
  await expect(page.getByRole('tabpanel', { name: 'Preview' })).toContainText('First 1,000 of 10,000 rows');
  await expect(page.getByText('Sample', { exact: true })).toBeVisible();
});
