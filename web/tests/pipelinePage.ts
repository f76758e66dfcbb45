import type { Locator, Page } from '@playwright/test';
import { expect } from './harness';

export interface NewDataset {
  name: string;
  connection: string;
  /** Makes the connection first, of this type. */
  connectionType?: string;
  /** Folders, and perhaps a file or a table, to click in turn. */
  clicks?: string[];
  /** What to type, by label: `Folder`, `File`, `Schema` or `Table`. */
  typed?: Record<string, string>;
  format?: string;
}

/** Fills in the dialog for a new dataset, which is open. */
export async function fillNewDataset(page: Page, wanted: NewDataset): Promise<void> {
  const dialog = page.getByRole('dialog', { name: 'New dataset' });
  if (wanted.connectionType) {
    await dialog.getByRole('button', { name: 'New connection' }).click();
    const inner = page.getByRole('dialog', { name: 'New connection' });
    await inner.getByLabel('Name', { exact: true }).fill(wanted.connection);
    await inner.getByLabel('Type').selectOption({ label: wanted.connectionType });
    await inner.getByRole('button', { name: 'Create' }).click();
  }
  await dialog
    .getByRole('list', { name: 'Connections' })
    .getByRole('button', { name: wanted.connection, exact: true })
    .click();
  for (const name of wanted.clicks ?? []) {
    await dialog.getByRole('list', { name: 'Contents' }).getByRole('button', { name, exact: true }).click();
  }
  for (const [name, text] of Object.entries(wanted.typed ?? {})) {
    await dialog.getByRole('textbox', { name, exact: true }).fill(text);
  }
  if (wanted.format) await dialog.getByLabel('Format').selectOption({ label: wanted.format });
  await dialog.getByLabel('Name', { exact: true }).fill(wanted.name);
  await dialog.getByRole('button', { name: 'Create' }).click();
  await expect(dialog).toBeHidden();
}

export async function chooseFromNewMenu(page: Page, kind: string): Promise<void> {
  await page.getByRole('button', { name: 'New', exact: true }).click();
  await page.getByRole('menuitem', { name: kind, exact: true }).click();
}

export const openTab = (page: Page, name: string) => page.getByRole('tab', { name }).first().click();

/** Types into a field of the form that is shown, and leaves it. */
export async function setField(page: Page, name: string, text: string): Promise<void> {
  const field = page.getByRole('tabpanel').getByRole('textbox', { name, exact: true });
  await field.fill(text);
  await field.blur();
}

export const choiceOf = (page: Page, name: string) =>
  page.getByRole('tabpanel').getByRole('combobox', { name, exact: true });

export async function declare(page: Page, list: 'Parameters' | 'Variables', names: string[]): Promise<void> {
  await openTab(page, list);
  for (const [index, name] of names.entries()) {
    await page.getByRole('button', { name: `Add to ${list}` }).click();
    await setField(page, `${list} ${index + 1}: name`, name);
    await expect(choiceOf(page, `Type of ${name}`)).toBeVisible();
  }
}

export const nodeOf = (page: Page, name: string): Locator =>
  page.getByRole('region', { name: 'Activities' }).getByRole('group', { name, exact: true });

/** By its title, since the middle of a container is a button. */
export const selectActivity = (page: Page, name: string) =>
  nodeOf(page, name).getByTitle(name, { exact: true }).click();

/** Adds it to the list that is shown, and leaves it selected at its General tab. */
export async function addActivity(page: Page, type: string, name: string, after?: string): Promise<void> {
  if (after) await selectActivity(page, after);
  await page.getByRole('button', { name: after ? `Add an activity after ${after}` : 'Add activity' }).click();
  await page.getByRole('menuitem', { name: type, exact: true }).click();
  await openTab(page, 'General');
  await setField(page, 'Name', name);
  await expect(nodeOf(page, name)).toBeVisible();
}

export async function runPipeline(page: Page, parameters: Record<string, string> = {}): Promise<Locator> {
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  const dialog = page.getByRole('dialog');
  for (const [name, text] of Object.entries(parameters)) await dialog.getByLabel(name, { exact: true }).fill(text);
  if (Object.keys(parameters).length > 0) await dialog.getByRole('button', { name: 'Run', exact: true }).click();
  return page.getByRole('group', { name: 'Last run' }).getByRole('status');
}

export const expression = (value: string) => ({ value, type: 'Expression' });

export function activity(name: string, type: string, typeProperties: object, after?: string) {
  const dependsOn = after ? [{ activity: after, dependencyConditions: ['Succeeded'] }] : [];
  return { name, type, dependsOn, typeProperties };
}

/** As an entry of a factory's files. */
export const definition = (kind: string, name: string, properties: object) => ({
  [`${kind}/${name}.json`]: { name, properties },
});
