import { expect, test } from './harness';
import { activity, definition, expression, nodeOf, openTab, runPipeline } from './pipelinePage';

test('a run is followed live, cancelled, and goes on from where it stopped', async ({ page, serve }) => {
  const activities = (seconds: number) => [
    activity('Count', 'SetVariable', { variableName: 'big', value: expression('@add(9007199254740992, 1)') }),
    activity('Pause', 'Wait', { waitTimeInSeconds: seconds }, 'Count'),
  ];
  const files = (seconds: number) =>
    definition('pipeline', 'p', { activities: activities(seconds), variables: { big: { type: 'Integer' } } });
  const app = await serve({ files: files(3600) });
  const status = page.getByRole('main').getByRole('status').first();
  await app.open('monitor');
  await expect(page.getByText('Nothing has run yet')).toBeVisible();

  await app.open('pipeline', 'p');
  await runPipeline(page);
  await expect(nodeOf(page, 'Pause')).toContainText('Running');
  await page.getByRole('link', { name: 'Open in the monitor' }).click();
  await page.getByRole('treeitem', { name: 'Count' }).click();
  await expect(page.getByRole('textbox', { name: 'Output' })).toContainText('9007199254740993');
  await app.expectAccessible();
  await page.getByRole('button', { name: 'Cancel run' }).click();
  await expect(status).toHaveText('Cancelled');

  for (const [file, content] of Object.entries(files(0))) app.write(file, content);
  await page.getByRole('button', { name: 'Rerun' }).click();
  await page.getByRole('menuitem', { name: 'From what failed' }).click();
  await expect(status).toHaveText('Succeeded');
  await expect(page.getByRole('treeitem', { name: 'Count' })).toContainText('Kept from the earlier run');

  await page.getByRole('button', { name: 'All runs' }).click();
  const rows = page.getByRole('table', { name: 'Runs' }).locator('tbody tr');
  await expect(rows).toHaveText([/^Succeeded/, /^Cancelled/]);
  await app.expectAccessible();
  await page.getByLabel('Status').selectOption('Cancelled');
  await expect(rows).toHaveCount(1);
});

test('an error is shown as text, and a rerun asks for secrets again', async ({ page, serve }) => {
  const message = expression("@concat('<img src=x> ', pipeline().parameters.key)");
  const app = await serve({
    files: definition('pipeline', 'p', {
      activities: [activity('Stop', 'Fail', { message, errorCode: 'E1' })],
      parameters: { key: { type: 'securestring' } },
    }),
  });
  await app.open('pipeline', 'p');
  await expect(await runPipeline(page, { key: 'hush-4711' })).toHaveText('Failed');
  await page.getByRole('link', { name: 'Open in the monitor' }).click();
  await expect(page.getByRole('tabpanel')).toContainText('<img src=x> **********');
  await page.getByRole('button', { name: 'Rerun' }).click();
  await page.getByRole('menuitem', { name: 'From the start' }).click();
  await page.getByRole('dialog').getByLabel('key').fill('hush-0815');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('link', { name: 'First run' })).toBeVisible();
  await expect(page.getByRole('main')).not.toContainText('hush');
});

test('a data flow shows the rows of each step', async ({ page, serve }) => {
  const app = await serve({ copyOf: 'examples/split-rows' });
  await app.open('pipeline', 'run_colors');
  await expect(await runPipeline(page)).toHaveText('Succeeded');
  await page.getByRole('link', { name: 'Open in the monitor' }).click();
  await openTab(page, 'Steps');
  const written = app.read('data/lake/files/vertical/vertical.csv').trim().split('\n').length - 1;
  await expect(page.getByRole('table', { name: 'Steps' }).getByRole('row').last().getByRole('cell').nth(1)).toHaveText(
    String(written),
  );
});

test('a run of 10,000 activities draws only those in view', async ({ page, serve }) => {
  const turn = activity('Turn', 'Wait', { waitTimeInSeconds: 0 });
  const app = await serve({
    files: definition('pipeline', 'p', {
      activities: [activity('Each', 'ForEach', { items: expression('@range(0, 10000)'), activities: [turn] })],
    }),
  });
  await app.open('pipeline', 'p');
  await runPipeline(page);
  await page.getByRole('link', { name: 'Open in the monitor' }).click();
  await expect(page.getByText('10,001 activities')).toBeVisible({ timeout: 60_000 });
  expect(await page.getByRole('tree', { name: 'Timeline' }).getByRole('treeitem').count()).toBeLessThan(60);
  await page.getByRole('tree', { name: 'Timeline' }).press('End');
  await expect(page.getByRole('tree', { name: 'Timeline' }).getByRole('treeitem', { selected: true })).toContainText(
    '#10000',
  );
  await page.getByRole('tree', { name: 'Timeline' }).press('Home');
  await page.keyboard.press('ArrowLeft');
  await expect(page.getByRole('tree', { name: 'Timeline' }).getByRole('treeitem')).toHaveCount(1);
});
