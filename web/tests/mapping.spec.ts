import { selectStep, textbox } from './flowPage';
import { expect, test } from './harness';
import { button, commit, factoryReading, fieldOf, flowOf } from './mappingPage';
import { definition, openTab, selectActivity } from './pipelinePage';

const sales = (count: number) =>
  `<sales shop="a">${'<sale><id>1</id><day>02.01.2021</day></sale>'.repeat(count)}<sale><tax>0.08</tax></sale></sales>`;

test('schema import finds a field that only the last record has', async ({ page, serve }) => {
  const app = await serve({
    files: { ...factoryReading('Xml', sales(400_000)), ...flowOf('source(allowSchemaDrift: true) ~> input') },
  });
  await app.open('dataflow', 'flow');
  await selectStep(page, 'input');
  await openTab(page, 'Projection');
  await button(page, 'Import schema').click();
  await page.getByLabel('Type of sales.sale.tax').selectOption('decimal');
  await commit(textbox(page, 'Details of the type of sales.sale.tax'), '4,2');
  await page.getByLabel('Type of sales.sale.day').selectOption('date');
  await commit(textbox(page, 'Format of sales.sale.day'), 'dd.MM.yyyy');
  await button(page, 'Remove sales.@shop').click();
  await expect(textbox(page, 'Name of sales.@shop')).toBeHidden();
  await app.expectAccessible();
  await app.save();
  expect(app.read('dataflow/flow.json')).toContain(
    "sales as (sale as (id as long, day as date 'dd.MM.yyyy', tax as decimal(4,2))[])",
  );
});

test('a tree of 1,000 leaves draws only what is in view, and works by keyboard', async ({ page, serve }) => {
  const names = (stem: string, count: number) => Array.from({ length: count }, (_, index) => `${stem}${index}`);
  const document = Object.fromEntries(
    names('group', 50).map((group) => [group, Object.fromEntries(names('leaf', 20).map((leaf) => [leaf, 'x']))]),
  );
  const struct = `(${names('leaf', 20)
    .map((leaf) => `${leaf} as string`)
    .join(', ')})`;
  const app = await serve({
    files: {
      ...factoryReading('Json', JSON.stringify(document)),
      ...flowOf(
        `source(output(${names('group', 50)
          .map((group) => `${group} as ${struct}`)
          .join(', ')})) ~> input`,
        'input select() ~> mapped',
      ),
    },
  });
  await app.open('dataflow', 'flow');
  await selectStep(page, 'mapped');
  const mapping = page.getByRole('group', { name: 'Mapping' });
  await button(page, 'All leaves').click();
  await expect(mapping).toContainText('1,000 columns');
  expect(await mapping.getByRole('treeitem').count()).toBeLessThan(50);
  expect(await mapping.getByRole('listitem').count()).toBeLessThan(50);

  await mapping.getByRole('tree').press('End');
  await expect(fieldOf(page, 'group49.leaf19')).toBeChecked();
  await page.keyboard.press('Space');
  await expect(mapping).toContainText('999 columns');
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.press('ArrowLeft');
  await expect(fieldOf(page, 'group49')).toHaveAttribute('aria-expanded', 'false');
  await mapping.getByRole('searchbox').fill('group31.leaf7');
  await expect(mapping.getByRole('treeitem')).toHaveCount(2);
  await page.getByRole('button', { name: /^Undo/ }).click();
  await expect(mapping).not.toContainText('999 columns');
});

test('a Copy is mapped from the same tree, by hand, and as JSON', async ({ page, serve }) => {
  const inputs = [{ referenceName: 'input', type: 'DatasetReference' }];
  const copy = { name: 'Copy', type: 'Copy', inputs, typeProperties: { source: { type: 'XmlSource' } } };
  const app = await serve({
    files: { ...factoryReading('Xml', sales(3)), ...definition('pipeline', 'load', { activities: [copy] }) },
  });
  await app.open('pipeline', 'load');
  await selectActivity(page, 'Copy');
  await openTab(page, 'Mapping');
  await button(page, 'Import schema').click();
  await fieldOf(page, 'sales.sale.tax').click();
  await expect(page.getByText('This takes one item of an array')).toBeVisible();
  await page.getByLabel('Collection reference').selectOption({ label: 'sales.sale [ ]' });
  await expect(textbox(page, 'Source of mapping 1')).toHaveValue("['tax']");
  await button(page, 'Add mapping').click();
  await commit(textbox(page, 'Source of mapping 2'), "['note']");
  await commit(textbox(page, "Name of ['note']"), 'tax');
  await button(page, 'Name them by their paths').click();
  await expect(textbox(page, "Name of ['note']")).toHaveValue('tax_2');
  await button(page, 'Add additional column').click();
  await fieldOf(page, 'added1').click();
  await expect(textbox(page, 'Source of mapping 3')).toHaveValue('added1');
  await app.expectAccessible();
  await button(page.getByRole('group', { name: 'Mapping' }), 'JSON').click();
  await expect(textbox(page, 'Translator')).toContainText('"tax_2"');
  await app.save();
  const translator = {
    collectionReference: "$['sales']['sale']",
    mappings: [
      { source: { path: "['tax']" }, sink: { name: 'tax', type: 'Decimal' } },
      { source: { path: "['note']" }, sink: { name: 'tax_2' } },
      { source: { name: 'added1' }, sink: { name: 'added1' } },
    ],
  };
  const source = { additionalColumns: [{ name: 'added1', value: '$$FILEPATH' }] };
  expect(JSON.parse(app.read('pipeline/load.json'))).toMatchObject({
    properties: { activities: [{ typeProperties: { translator, source } }] },
  });
});
