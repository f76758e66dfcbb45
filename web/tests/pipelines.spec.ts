import { expect, test } from './harness';
import {
  activity,
  addActivity,
  choiceOf,
  chooseFromNewMenu,
  declare,
  definition,
  expression,
  fillNewDataset,
  nodeOf,
  openTab,
  runPipeline,
  selectActivity,
  setField,
} from './pipelinePage';

test('containers are filled, and each activity shows how it stands', async ({ page, serve }) => {
  const app = await serve();
  await app.create('Pipeline', 'loops');
  await declare(page, 'Variables', ['seen']);
  await choiceOf(page, 'Type of seen').selectOption('Array');
  const levels = page.getByRole('navigation', { name: 'Containers' });

  await addActivity(page, 'For each', 'Each');
  await openTab(page, 'Settings');
  await setField(page, 'Items', '@range(1, 3)');
  await page.getByRole('button', { name: 'Open Activities of Each' }).click();
  await addActivity(page, 'If', 'Is odd');
  await openTab(page, 'Settings');
  await setField(page, 'Condition', '@equals(mod(item(), 2), 1)');
  await page.getByRole('button', { name: 'Open True of Is odd' }).click();
  await addActivity(page, 'Append variable', 'Keep');
  await openTab(page, 'Settings');
  await choiceOf(page, 'Variable').selectOption('seen');
  await setField(page, 'Value', '@item()');
  await levels.getByRole('button', { name: 'loops' }).click();

  await addActivity(page, 'Switch', 'By count', 'Each');
  await openTab(page, 'Settings');
  await setField(page, 'Switch on', "@string(length(variables('seen')))");
  await page.getByRole('button', { name: 'Add to Cases' }).click();
  await setField(page, 'Value', '2');
  await page.getByRole('button', { name: 'Open 2 of By count' }).click();
  await addActivity(page, 'Until', 'Once');
  await openTab(page, 'Settings');
  await setField(page, 'Stop when', '@true');

  await expect(await runPipeline(page)).toHaveText('Succeeded');
  await expect(nodeOf(page, 'Once')).toContainText('Succeeded');
  await levels.getByRole('button', { name: 'loops' }).click();
  await app.expectAccessible();
  await page.getByRole('button', { name: 'Open Activities of Each' }).click();
  await expect(nodeOf(page, 'Is odd')).toContainText('Succeeded ×3');
  await page.getByRole('button', { name: 'Open True of Is odd' }).click();
  await expect(nodeOf(page, 'Keep')).toContainText('Succeeded ×2');

  await selectActivity(page, 'Keep');
  await page.getByRole('button', { name: 'Move Keep' }).click();
  await page.getByRole('menuitem', { name: 'Out of this container' }).click();
  await levels.getByRole('button', { name: 'Each' }).click();
  await selectActivity(page, 'Keep');
  await page.getByRole('button', { name: 'Move Keep' }).click();
  await page.getByRole('menuitem', { name: 'Into Is odd: False' }).click();
  await runPipeline(page);
  await page.getByRole('button', { name: 'Open False of Is odd' }).click();
  await expect(nodeOf(page, 'Keep')).toContainText(/Succeeded$/);
});

test('dependencies are drawn and removed, and follow a rename', async ({ page, serve }) => {
  const message = (name: string) => expression(`@activity('${name}').error.message`);
  const activities = [
    activity('Try', 'Fail', { message: 'no', errorCode: '1' }),
    activity('Report', 'SetVariable', { variableName: 'why', value: message('Try') }),
  ];
  const app = await serve({
    files: definition('pipeline', 'p', { activities, variables: { why: { type: 'String' } } }),
  });
  const saved = async () => {
    await app.save();
    return (JSON.parse(app.read('pipeline/p.json')) as { properties: { activities: object[] } }).properties.activities;
  };
  await app.open('pipeline', 'p');

  await selectActivity(page, 'Report');
  await expect(nodeOf(page, 'Report').getByRole('img', { name: '1 problem' })).toBeVisible();
  await expect(page.getByRole('tabpanel').getByRole('alert').first()).toContainText('Try');
  await nodeOf(page, 'Try').getByTitle('On failure').dragTo(nodeOf(page, 'Report').locator('.target'));
  await expect(page.getByRole('region', { name: 'Activities' }).getByText('On failure')).toBeVisible();
  await expect(nodeOf(page, 'Report').getByRole('img', { name: '1 problem' })).toBeHidden();
  await nodeOf(page, 'Report').getByTitle('On success').dragTo(nodeOf(page, 'Try').locator('.target'));
  await expect(page.getByText('wait for each other')).toBeVisible();

  await selectActivity(page, 'Try');
  await openTab(page, 'General');
  await setField(page, 'Name', "It's tried");
  await selectActivity(page, 'Report');
  await page.getByRole('group', { name: "After It's tried" }).getByLabel('On skip').check();
  await app.expectAccessible();
  expect((await saved())[1]).toMatchObject({
    dependsOn: [{ activity: "It's tried", dependencyConditions: ['Failed', 'Skipped'] }],
    typeProperties: { value: message("It''s tried") },
  });

  await selectActivity(page, "It's tried");
  await page.keyboard.press('Delete');
  expect(await saved()).toMatchObject([{ name: 'Report', dependsOn: [] }]);
  for (let step = 0; step < 4; step++) await page.getByRole('button', { name: 'Undo' }).click();
  expect(await saved()).toEqual(activities);
});

test('what has no form opens as JSON, and keeps its fields', async ({ page, serve }) => {
  const notebook = { ...activity('Book', 'SynapseNotebook', { notebook: { referenceName: '<b>n</b>' } }), later: [1] };
  const app = await serve({
    files: {
      ...definition('pipeline', 'p', { activities: [notebook] }),
      ...definition('trigger', 't', { type: 'ChainingTrigger', typeProperties: { runDimension: 'day' } }),
    },
  });
  await app.open('pipeline', 'p');
  await selectActivity(page, 'Book');
  await expect(page.getByRole('textbox', { name: 'JSON' })).toContainText('<b>n</b>');
  await openTab(page, 'General');
  await setField(page, 'Description', 'Runs elsewhere');
  await app.save();
  expect(JSON.parse(app.read('pipeline/p.json'))).toEqual({
    name: 'p',
    properties: { activities: [{ ...notebook, description: 'Runs elsewhere' }] },
  });
  await app.open('trigger', 't');
  await expect(page.getByRole('textbox', { name: 'All settings' })).toContainText('runDimension');
});

test('a connection shows where it leads, never a secret, and cannot be rebound', async ({ page, serve }) => {
  const secret = 'hush-4711';
  const connectionString = `Server=@{linkedService().host};Database=shop;Password=${secret}`;
  const parameters = { host: { type: 'string', defaultValue: 'db.invalid' } };
  const replies: Promise<string>[] = [];
  page.on('response', (response) => replies.push(response.text().catch(() => '')));
  const app = await serve({
    files: {
      ...definition('linkedService', 'db', {
        type: 'AzureSqlDatabase',
        parameters,
        typeProperties: { connectionString },
      }),
      ...definition('linkedService', 'own', { type: 'RestService', typeProperties: { url: 'http://127.0.0.1:1' } }),
    },
    flags: ['--connect', 'own=defined'],
  });
  const binding = page.getByRole('region', { name: 'On this machine' });

  await app.open('linkedService', 'db');
  await expect(binding).toContainText('data/db.duckdb');
  await app.expectAccessible();
  await openTab(page, 'Parameters');
  await setField(page, 'Parameters 1: name', 'server');
  await expect(choiceOf(page, 'Type of server')).toBeVisible();
  await app.save();
  expect(app.read('linkedService/db.json')).toContain(connectionString.replace('host', 'server'));

  await app.open('linkedService', 'own');
  await expect(binding).toContainText('Bound as defined');
  await expect(page.getByRole('textbox', { name: 'URL' })).not.toBeEditable();
  expect((await Promise.all(replies)).join()).not.toContain(secret);
});

test('a dataset is made of a browsed file, and its rows follow its form', async ({ page, serve }) => {
  const app = await serve({ files: { 'data/lake/files/in/a.csv': 'id;word\n9007199254740993;<i>one</i>\n' } });
  await chooseFromNewMenu(page, 'Dataset');
  await fillNewDataset(page, { name: 'words', connection: 'lake', clicks: ['files', 'in', 'a.csv'] });
  await choiceOf(page, 'Column delimiter').selectOption({ label: 'Semicolon' });
  await openTab(page, 'Preview');
  await expect(page.getByRole('gridcell')).toHaveText(['9007199254740993', '<i>one</i>']);
  await openTab(page, 'Settings');
  await setField(page, 'Folder', '../..');
  await openTab(page, 'Preview');
  await expect(page.getByRole('tabpanel')).toContainText('leaves its container');
  expect(JSON.parse(app.read('linkedService/lake.json'))).toMatchObject({ properties: { type: 'AzureBlobFS' } });
});
