import type { Page } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import {
  addStep,
  chooseDataset,
  example,
  openTab,
  pickColumn,
  previewRow,
  rowOf,
  runFlow,
  selectStep,
  textbox,
} from './flowPage';
import { type App, expect, program, test } from './harness';
import type { NewDataset } from './pipelinePage';

const users = 'data/lake/files/in/users.csv';
const oldestFirst = 'age desc, birth_day';

async function startFlow(app: App, name: string, dataset: string | NewDataset): Promise<void> {
  const { page } = app;
  await app.create('Data flow', name);
  await page.getByRole('button', { name: 'Add source' }).click();
  await chooseDataset(page, dataset);
  await openTab(page, 'Projection');
  await page.getByRole('button', { name: 'Import schema' }).click();
  await expect(page.getByRole('combobox', { name: 'Type of birth_day' })).toHaveValue('date');
}

async function addSortKey(page: Page, number: number, column: string, order: string, nulls: string): Promise<void> {
  await page.getByRole('button', { name: 'Add Sort key to Sort conditions' }).click();
  const row = rowOf(page, `Sort conditions ${number}`);
  await pickColumn(page, row, 'Column', column);
  await row.getByRole('combobox', { name: 'Order' }).selectOption(order);
  await row.getByRole('combobox', { name: 'Nulls' }).selectOption(nulls);
}

const sortBy = (page: Page, conditions: string) => textbox(page, 'Sort conditions as text').fill(conditions);

const sorters: Record<string, (page: Page) => Promise<void>> = {
  async adf_sort(page) {
    await addSortKey(page, 1, 'age', 'Descending', 'Nulls last');
    await addSortKey(page, 2, 'birth_day', 'Ascending', 'Nulls first');
  },
  async ignore_case(page) {
    await addSortKey(page, 1, 'name_kana', 'Ascending', 'Nulls first');
    await openTab(page, 'Advanced');
    await page.getByRole('checkbox', { name: 'Case sensitive' }).uncheck();
  },
  async by_parameter(page) {
    await page.getByRole('button', { name: 'Use a parameter or an expression for Sort conditions as text' }).click();
    await sortBy(page, '$order');
    await page.getByRole('button', { name: 'Parameters' }).click();
    await page.getByRole('button', { name: 'Add Parameter to Parameters' }).click();
    await textbox(rowOf(page, 'Parameters 1'), 'Name').fill('order');
    await textbox(rowOf(page, 'Parameters 1'), 'Default').fill("'id'");
    await textbox(page, 'Value of order').fill(oldestFirst);
    await page.getByRole('button', { name: 'Save values' }).click();
    await textbox(page, 'Name for these values').fill('oldest first');
    await page.getByRole('dialog').getByRole('button', { name: 'Save', exact: true }).click();
    await expect(page.getByRole('combobox', { name: 'Saved values' })).toHaveValue('oldest first');
    await page.reload();
    await selectStep(page, 'sort1');
    await expect(previewRow(page, 'sort1', 1).first()).toHaveText('3');
  },
  async nulls_low_distinct(page) {
    await sortBy(page, oldestFirst);
    await openTab(page, 'Advanced');
    await page.getByRole('checkbox', { name: 'Null treated low' }).check();
    await page.getByRole('checkbox', { name: 'Distinct' }).check();
    await textbox(page, 'Sorter cache size').fill('16MB');
  },
  upper_case_first: (page) => sortBy(page, 'name_kana'),
};

async function endInTable(page: Page, table: NewDataset): Promise<void> {
  await addStep(page, 'Sink', 'sink1');
  await chooseDataset(page, table);
  await page.getByRole('checkbox', { name: 'Clear what is there' }).check();
  await runFlow(page);
}

const usersFile = { name: 'users_file', connection: 'lake', clicks: ['files', 'in', 'users.csv'] };

test("builds the Sorter's five file flows from an empty folder", async ({ page, serve }) => {
  const app = await serve({ files: { [users]: example(`sorter/${users}`) } });
  const sortedFile = { name: 'sorted_file', connection: 'lake', typed: { Folder: 'files/out' } };
  for (const [name, setUp] of Object.entries(sorters)) {
    const isFirst = name === 'adf_sort';
    await startFlow(app, name, isFirst ? usersFile : usersFile.name);
    await addStep(page, 'Sort', 'sort1');
    await setUp(page);
    await addStep(page, 'Sink', 'sink1');
    await chooseDataset(page, isFirst ? sortedFile : sortedFile.name);
    await textbox(page, 'Output to single file').fill(`${name}.csv`);
    await runFlow(page, name === 'by_parameter');
    expect(app.read(`data/lake/files/out/${name}.csv`), name).toBe(example(`sorter/expected/${name}.csv`));
  }
});

test('loads a table and sorts it into another, from an empty folder', async ({ page, serve }) => {
  const app = await serve({ files: { [users]: example(`sorter/${users}`) } });
  const table = (name: string) => ({ name, connection: 'warehouse', typed: { Schema: 'public', Table: name } });
  await startFlow(app, 'load_users', usersFile);
  await endInTable(page, { ...table('users_data'), connectionType: 'Amazon Redshift' });

  await startFlow(app, 'sort_table', 'users_data');
  await addStep(page, 'Sort', 'sort1');
  await sortBy(page, oldestFirst);
  await endInTable(page, table('users_sorted'));

  const query = ['sql', app.folder, 'warehouse', 'SELECT * FROM public.users_sorted', '--json'];
  const { rows } = JSON.parse(execFileSync(program, query, { encoding: 'utf8' })) as { rows: object[] };
  const expected = example('sorter/expected/by_parameter.csv').trimEnd().split('\n').slice(1);
  expect(rows.map((row) => Object.values(row).join())).toEqual(expected);
});
