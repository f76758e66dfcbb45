import type { Page } from '@playwright/test';
import fs from 'node:fs';
import { addStep, chooseDataset, example, openTab, renameStep, runFlow, selectStep, textbox } from './flowPage';
import { type App, expect, test } from './harness';
import { button, commit, fieldOf, matchesOf, ruleOf } from './mappingPage';

const input = 'data/lake/files/in/beings.xml';
const beings = example(`nested-xml/${input}`);
const expected = (name: string) => example(`nested-xml/expected/${name}.csv`);
const datasets = {
  beings: { clicks: ['files', 'in', 'beings.xml'] },
  flat: { typed: { Folder: 'files/out' }, format: 'CSV / TSV' },
};

async function addMapping(page: Page, kind: 'Select' | 'Flatten'): Promise<void> {
  await addStep(page, kind, `${kind.toLowerCase()}1`);
  await renameStep(page, 'mapped');
}

/** The first flow makes the two datasets, and the others choose them. */
function takeDataset(app: App, name: keyof typeof datasets): Promise<void> {
  const isMade = fs.existsSync(app.path(`dataset/${name}.json`));
  return chooseDataset(app.page, isMade ? name : { name, connection: 'lake', ...datasets[name] });
}

async function beginFlow(app: App, name: string, { hasProjection = true } = {}): Promise<void> {
  await app.create('Data flow', name);
  await addStep(app.page, 'Source', 'source1');
  await takeDataset(app, 'beings');
  if (!hasProjection) return;
  await openTab(app.page, 'Projection');
  await button(app.page, 'Import schema').click();
  await expect(app.page.getByLabel('Type of living-being.animal.legs')).toHaveValue('long');
}

async function endFlow(app: App, name: string): Promise<void> {
  await addStep(app.page, 'Sink', 'sink1');
  await takeDataset(app, 'flat');
  await commit(textbox(app.page, 'Output to single file'), `${name}.csv`);
}

async function runAndCompare(app: App, name: string): Promise<void> {
  await endFlow(app, name);
  await runFlow(app.page);
  expect(app.read(`data/lake/files/out/${name}.csv`)).toBe(expected(name));
}

async function addRuleFor(page: Page, level: string, number: number) {
  await button(fieldOf(page, level), `Add a rule for ${level}`).click();
  await expect(ruleOf(page, number)).toBeVisible();
  return ruleOf(page, number);
}

async function nameByPath(page: Page, number: number): Promise<void> {
  await button(ruleOf(page, number), 'Ways to name').click();
  await page.getByRole('menuitem', { name: 'Its path without the root' }).click();
}

test('the flows of the nested document are built by clicks, from an empty folder', async ({ page, serve }) => {
  test.slow();
  const app = await serve({ files: { [input]: beings } });

  await test.step('fixed', async () => {
    await beginFlow(app, 'fixed');
    await addMapping(page, 'Select');
    const columns = { 'animal.name': 'animal', 'animal.habits.food': 'food', 'creature.name': 'creature' };
    for (const [field, name] of Object.entries(columns)) {
      await fieldOf(page, `living-being.${field}`).click();
      await commit(textbox(page, `Name of living-being.${field}`), name);
      await expect(page.getByRole('columnheader', { name, exact: true })).toBeVisible();
    }
    await runAndCompare(app, 'fixed');
  });

  await test.step('rules', async () => {
    await beginFlow(app, 'rules');
    await addMapping(page, 'Select');
    for (const [index, level] of ['animal', 'animal.habits', 'creature', 'creature.habits'].entries()) {
      const rule = await addRuleFor(page, `living-being.${level}`, index + 1);
      if (!level.endsWith('habits')) await commit(textbox(rule, 'Condition'), "name != 'habits'");
      await nameByPath(page, index + 1);
      await expect(matchesOf(rule)).toHaveCount(2);
      await expect(
        matchesOf(rule)
          .first()
          .getByTitle(new RegExp(`^${level}\\.`)),
      ).toBeVisible();
    }
    await runAndCompare(app, 'rules');
  });

  await test.step('deep', async () => {
    await beginFlow(app, 'deep');
    await button(page, 'Add a field to living-being').click();
    await commit(textbox(page, 'Name of living-being.field3'), 'flatten');
    await page.getByLabel('living-being.flatten is an array').click();
    await expect(page.getByLabel('living-being.flatten is an array')).toBeChecked();
    await addMapping(page, 'Flatten');
    await page.getByRole('combobox', { name: 'Unroll by' }).selectOption({ label: 'living-being.flatten' });
    await button(page, 'Add rule').click();
    await ruleOf(page, 1).getByLabel('Down to the leaves').click();
    await commit(textbox(ruleOf(page, 1), 'Name as'), 'replace($0,"living-being.","")');
    await expect(page.getByRole('columnheader', { name: 'animal.name' })).toBeVisible();
    await runAndCompare(app, 'deep');
  });

  await test.step('leaves', async () => {
    await beginFlow(app, 'leaves');
    await addMapping(page, 'Flatten');
    const rule = await addRuleFor(page, 'living-being.animal', 1);
    await rule.getByLabel('Down to the leaves').click();
    await expect(matchesOf(rule)).toHaveCount(4);
    await runAndCompare(app, 'leaves');
  });

  await test.step('no_projection', async () => {
    await beginFlow(app, 'no_projection', { hasProjection: false });
    await addMapping(page, 'Select');
    await button(page, 'All leaves').click();
    await expect(ruleOf(page, 1)).toContainText('8 matches');
    await runAndCompare(app, 'no_projection');
  });

  await test.step('clash', async () => {
    await beginFlow(app, 'clash');
    await addMapping(page, 'Select');
    for (const [index, level] of ['animal', 'creature'].entries()) {
      const rule = await addRuleFor(page, `living-being.${level}`, index + 1);
      await commit(textbox(rule, 'Condition'), "name != 'habits'");
      await expect(matchesOf(rule)).toHaveCount(2);
    }
    await endFlow(app, 'clash');
    await button(page, 'Run').click();
    await expect(page.getByRole('dialog')).toContainText(/living-being\.animal\.name.*living-being\.creature\.name/);
    await expect(page.getByRole('dialog').getByRole('status').first()).toHaveText('Failed');
    await button(page.getByRole('dialog'), 'Close').click();
    expect(fs.existsSync(app.path('data/lake/files/out/clash.csv'))).toBe(false);

    await selectStep(page, 'mapped');
    const clash = page.getByRole('group', { name: 'Mapping' }).getByRole('alert');
    await expect(clash).toContainText(
      'living-being.animal.name and living-being.creature.name would get the same name',
    );
    await app.expectAccessible();
    await button(clash, 'Name them by their paths').click();
    await expect(clash).toBeHidden();
    await runFlow(page);
    expect(app.read('data/lake/files/out/clash.csv')).toBe(
      'animal.name,animal.legs,creature.name,creature.legs\nカワウソ,4,河童,2\n',
    );
  });

  await test.step('all leaves, as fixed mappings', async () => {
    await button(page, 'All leaves').click();
    await expect(textbox(page, 'Name of living-being.animal.habits.food')).toHaveValue('animal.habits.food');
    await runFlow(page);
    expect(app.read('data/lake/files/out/clash.csv')).toBe(expected('convert'));
    expect(app.read('dataflow/clash.json')).toContain('{animal.name} = {living-being}.animal.name,');
  });
});

test('the dropped document is downloaded, and saved as a flow that runs', async ({ page, serve }) => {
  const app = await serve();
  await page
    .getByLabel('File', { exact: true })
    .setInputFiles({ name: 'beings.xml', mimeType: 'text/xml', buffer: Buffer.from(beings) });
  await expect(page.getByRole('gridcell', { name: 'カワウソ' })).toBeVisible();
  const download = page.waitForEvent('download');
  await button(page, 'Download CSV').click();
  expect((await download).suggestedFilename()).toBe('beings.csv');
  expect(fs.readFileSync(await (await download).path(), 'utf8')).toBe(expected('convert'));

  await button(page, 'Save as a flow').click();
  await button(page.getByRole('dialog'), 'Save').click();
  await expect(page.getByRole('heading', { level: 1, name: 'beings', exact: true })).toBeVisible();
  await runFlow(page);
  expect(app.read('data/local_files/files/beings/out/beings.csv')).toBe(expected('convert'));
});
