import type { Locator, Page } from '@playwright/test';
import { definition } from './pipelinePage';

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
export const fieldOf = (page: Page, path: string) => page.getByRole('treeitem', { name: path, exact: true });
export const ruleOf = (page: Page, number: number) => page.getByRole('group', { name: `Rule ${number}`, exact: true });
export const matchesOf = (rule: Locator) => rule.getByRole('list', { name: /^Matches of/ }).getByRole('listitem');

export async function commit(field: Locator, text: string): Promise<void> {
  await field.fill(text);
  await field.blur();
}

const lake = { referenceName: 'lake', type: 'LinkedServiceReference' };

/** A factory whose dataset `input` reads one file. */
export function factoryReading(type: 'Xml' | 'Json' | 'DelimitedText', content: string) {
  const location = { type: 'AzureBlobFSLocation', fileSystem: 'files', folderPath: 'in' };
  return {
    'data/lake/files/in/input': content,
    ...definition('linkedService', 'lake', {
      type: 'AzureBlobFS',
      typeProperties: { url: 'https://lake.example.invalid' },
    }),
    ...definition('dataset', 'input', {
      type,
      linkedServiceName: lake,
      typeProperties: { location, firstRowAsHeader: true },
    }),
  };
}

/** The flow `flow`, whose source `input` reads that dataset. */
export const flowOf = (...scriptLines: string[]) =>
  definition('dataflow', 'flow', {
    type: 'MappingDataFlow',
    typeProperties: {
      sources: [{ name: 'input', dataset: { referenceName: 'input', type: 'DatasetReference' } }],
      scriptLines,
    },
  });
