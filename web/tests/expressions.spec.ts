import type { Locator, Page } from '@playwright/test';
import { selectStep } from './flowPage';
import { expect, test } from './harness';
import { factoryReading, flowOf } from './mappingPage';
import { activity, definition, expression, openTab, selectActivity } from './pipelinePage';

async function pick(page: Page, typed: string, suggestion: string): Promise<void> {
  await page.keyboard.type(typed);
  await page.getByRole('option').filter({ hasText: suggestion }).first().click();
}

async function clear(editor: Locator): Promise<void> {
  await editor.getByRole('textbox').press('ControlOrMeta+a');
  await editor.getByRole('textbox').press('Delete');
}

const results = (page: Page) => page.getByRole('table', { name: /^Values of/ }).locator('td:last-child');

test('a flow expression is completed, explained, checked and tried on the rows', async ({ page, serve }) => {
  const app = await serve({
    files: {
      ...factoryReading('DelimitedText', 'unit price,item\n3,<b>tea</b>\n5,cup\n'),
      ...flowOf(
        'parameters{ rate as integer (10) }',
        'source(output({unit price} as integer, item as string)) ~> input',
        'input filter(true()) ~> kept',
      ),
    },
  });
  await app.open('dataflow', 'flow');
  await selectStep(page, 'kept');
  const editor = page.locator('.expression');
  await clear(editor);
  await pick(page, 'great', 'greater(');
  await expect(page.getByRole('note', { name: 'Signature' })).toContainText('greater(');
  await pick(page, 'unit', '{unit price}');
  await pick(page, ' * $r', '$rate');
  await page.keyboard.type(', 40');
  await expect(editor.getByRole('textbox')).toHaveText('greater({unit price} * $rate, 40)');
  await expect(results(page)).toHaveText(['false', 'true']);
  await expect(page.getByRole('gridcell', { name: 'cup' })).toBeVisible();
  await app.expectAccessible();

  await editor.getByRole('textbox').fill("'河童😀' == itme");
  await expect(editor).toContainText('did you mean item?');
  await expect(editor.locator('.cm-lintRange-error')).toHaveText('itme');
  await editor.getByRole('textbox').fill('upper(item) ');
  await expect(results(page)).toHaveText(['<B>TEA</B>', 'CUP']);
});

test('a pipeline expression knows its parameters, variables and earlier activities', async ({ page, serve }) => {
  const app = await serve({
    files: definition('pipeline', 'daily', {
      parameters: { day: { type: 'string', defaultValue: '2021-01-31' } },
      variables: { folder: { type: 'String' }, tags: { type: 'Array', defaultValue: ['a', 'b'] } },
      activities: [
        activity('Keep', 'Filter', { items: expression("@variables('tags')"), condition: expression('@true') }),
        activity('Set', 'SetVariable', { variableName: 'folder', value: expression("@'x'") }, 'Keep'),
      ],
    }),
  });
  await app.open('pipeline', 'daily');
  await selectActivity(page, 'Set');
  await openTab(page, 'Settings');
  const editor = page.locator('.expression');
  await clear(editor);
  await pick(page, '@addD', 'addDays');
  await pick(page, 'day', 'pipeline().parameters.day');
  await page.keyboard.type(", 1, 'MM/dd'");
  await expect(page.getByRole('note', { name: 'Signature' }).locator('mark')).toHaveText('format?');
  await expect(results(page)).toHaveText(['02/01']);

  await clear(editor);
  await pick(page, "@string(activity('", 'Keep');
  await pick(page, "').output.", 'FilteredItemsCount');
  await page.keyboard.type(')');
  await expect(page.getByText('Its value is known only in a run.')).toBeVisible();
  await editor.getByRole('textbox').blur();
  await app.save();
  expect(app.read('pipeline/daily.json')).toContain("@string(activity('Keep').output.FilteredItemsCount)");

  await editor.getByRole('textbox').fill("@{variables('tgas')}");
  await expect(editor.locator('.cm-lintRange-error')).toHaveText("'tgas'");
  await clear(editor);
  await pick(page, '@RunI', 'pipeline().RunId');
  await expect(editor.getByRole('textbox')).toHaveText('@pipeline().RunId');
});
