import fs from 'node:fs';
import path from 'node:path';
import { stepOf } from './flowPage';
import { expect, repository, test } from './harness';

const factories = path.resolve(repository, '../shared/factories');

/** By default only the first flow of each factory is opened. */
const opensAll = process.env.MILLRACE_EVERY_DEFINITION === '1';

interface Outline {
  hasCanvas: boolean;
  steps: { name: string; operation: string }[];
}

test('published data flows open on the canvas with their forms', async ({ page, serve }) => {
  test.skip(!fs.existsSync(factories), '../shared/factories is not there');
  test.setTimeout(opensAll ? 900_000 : 180_000);
  const visited = new Set<string>();
  for (const factory of fs.readdirSync(factories)) {
    const folder = path.join(factories, factory, 'dataflow');
    if (!fs.existsSync(folder)) continue;
    const app = await serve({ copyOf: path.dirname(folder) });
    for (const file of fs.readdirSync(folder).slice(0, opensAll ? undefined : 1)) {
      const text = fs.readFileSync(path.join(folder, file), 'utf8').replace(/^\uFEFF/, '');
      const reply = page.waitForResponse('**/flows/outline');
      await app.open('dataflow', (JSON.parse(text) as { name: string }).name);
      const { hasCanvas, steps } = (await (await reply).json()) as Outline;
      if (!hasCanvas) continue;
      await expect(page.locator('.react-flow__node'), file).toHaveCount(steps.length);
      for (const { name, operation } of steps) {
        if (visited.has(operation)) continue;
        visited.add(operation);
        await stepOf(page, name).press('Enter');
        for (const tab of await formTabs(name)) await tab.click();
      }
      await expect(page.getByText('Unsaved', { exact: true })).toHaveCount(0);
    }
    if (opensAll) visited.clear();
  }

  async function formTabs(step: string) {
    const tabs = page.getByRole('tablist', { name: `Settings of ${step}`, exact: true });
    await expect(tabs).toBeVisible();
    return tabs.getByRole('tab').all();
  }
});
