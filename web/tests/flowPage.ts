import type { Locator, Page } from '@playwright/test';
import fs from 'node:fs';
import path from 'node:path';
import { expect, repository } from './harness';
import { definition, fillNewDataset, type NewDataset } from './pipelinePage';

export const example = (file: string) => fs.readFileSync(path.join(repository, 'examples', file), 'utf8');

export const stepOf = (page: Page, name: string): Locator =>
  page.getByRole('region', { name: 'Steps of the flow' }).getByRole('group', { name, exact: true });

export const previewOf = (page: Page, stream: string) => page.getByRole('grid', { name: `Preview of ${stream}` });

/** The cells of a row of a preview, from 1. */
export const previewRow = (page: Page, stream: string, row: number) =>
  previewOf(page, stream).getByRole('row').nth(row).getByRole('gridcell');

export const textbox = (within: Page | Locator, name: string) => within.getByRole('textbox', { name, exact: true });

export const rowOf = (page: Page, name: string) => page.getByRole('group', { name, exact: true });

export const openTab = (page: Page, name: string) => page.getByRole('tab', { name, exact: true }).click();

const formOf = (page: Page, step: string) => page.getByRole('tablist', { name: `Settings of ${step}`, exact: true });

export async function selectStep(page: Page, name: string): Promise<void> {
  await stepOf(page, name).click();
  await expect(formOf(page, name)).toBeVisible();
}

export async function renameStep(page: Page, name: string): Promise<void> {
  await textbox(page, 'Step name').fill(name);
  await textbox(page, 'Step name').press('Enter');
  await expect(formOf(page, name)).toBeVisible();
}

/** After the selected step. `given` is the name that it gets. */
export async function addStep(page: Page, kind: string, given: string): Promise<void> {
  await page.getByRole('button', { name: 'Add step' }).click();
  await page.getByRole('dialog').getByRole('button', { name: kind, exact: true }).click();
  await expect(formOf(page, given)).toBeVisible();
}

/** One that the factory has, or a new one. */
export async function chooseDataset(page: Page, dataset: string | NewDataset): Promise<void> {
  const choice = page.getByRole('combobox', { name: 'Dataset', exact: true });
  if (typeof dataset === 'string') {
    await choice.selectOption(dataset);
  } else {
    await page.getByRole('button', { name: 'New dataset' }).click();
    await fillNewDataset(page, dataset);
  }
  await expect(choice).toHaveValue(typeof dataset === 'string' ? dataset : dataset.name);
}

export async function pickColumn(page: Page, row: Locator, cell: string, column: string): Promise<void> {
  await row.getByRole('button', { name: `Pick a column for ${cell}` }).click();
  await page.getByRole('dialog').getByRole('button', { name: column, exact: true }).click();
}

/** Runs the flow, which asks for values if it `hasParameters`, and closes the dialog once it has succeeded. */
export async function runFlow(page: Page, hasParameters = false): Promise<void> {
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  const dialog = page.getByRole('dialog');
  if (hasParameters) await dialog.getByRole('button', { name: 'Run', exact: true }).click();
  await expect(dialog.getByRole('status').first()).toHaveText('Succeeded');
  await dialog.getByRole('button', { name: 'Close' }).click();
}

/** A factory with the flow `flow`, whose source `rows` reads `csv`. */
export function factoryOf(scriptLines: string[], csv: string) {
  const location = { type: 'AzureBlobFSLocation', fileSystem: 'files', fileName: 'rows.csv' };
  return {
    ...definition('linkedService', 'lake', { type: 'AzureBlobFS' }),
    ...definition('dataset', 'rows', {
      type: 'DelimitedText',
      linkedServiceName: { referenceName: 'lake' },
      typeProperties: { location, firstRowAsHeader: true },
    }),
    ...definition('dataflow', 'flow', {
      type: 'MappingDataFlow',
      typeProperties: { sources: [{ name: 'rows', dataset: { referenceName: 'rows' } }], scriptLines },
    }),
    'data/lake/files/rows.csv': csv,
  };
}
