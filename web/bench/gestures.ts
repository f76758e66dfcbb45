/**
 * Works the page for `./dev bench`: `node gestures.ts ADDRESS CHROMIUM`. It opens the last step of the flow `flow`, a
 * derived column. Each line of input names a gesture, and is answered by a line once the page has drawn the result.
 */
import { chromium } from '@playwright/test';
import readline from 'node:readline';

const [address = '', executablePath] = process.argv.slice(2);
const frames = 60;

const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-background-networking'] });
const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, locale: 'en-US' });
await page.goto(address);
await page.getByRole('treeitem', { name: 'flow', exact: true }).click();
await page.getByRole('group', { name: 'last', exact: true }).press('Enter');
await page.getByRole('grid').waitFor();
const expression = page.getByRole('textbox', { name: 'Expression', exact: true });
let edits = 0;

/** The expression ends in a string with a number, which the first cell of the preview ends in too. */
const gestures: Record<string, () => Promise<unknown>> = {
  async prepare() {
    await expression.press('ControlOrMeta+End');
    await page.keyboard.press('ArrowLeft');
    for (let digit = 0; digit < String(edits).length; digit++) await page.keyboard.press('Shift+ArrowLeft');
    await page.waitForTimeout(1500);
  },
  async edit() {
    await page.keyboard.insertText(String(++edits));
    await page.waitForFunction(
      (ending) => document.querySelector('[role=gridcell]')?.textContent.endsWith(ending),
      `#${edits}`,
    );
  },
  pan: () => page.locator('.react-flow__pane').evaluate(wheelEachFrame, frames),
  scroll: () => page.getByRole('grid').evaluate(scrollEachFrame, frames),
  async 'map all leaves'() {
    await page.getByRole('group', { name: 'rows', exact: true }).press('Enter');
    await page.getByRole('button', { name: 'All leaves' }).click();
    await page.getByRole('list', { name: 'Output columns' }).waitFor();
    await page.waitForTimeout(1500);
  },
  browse: () => page.getByRole('tree', { name: 'Input fields' }).evaluate(browseEachFrame, frames),
};

async function wheelEachFrame(pane: Element, count: number) {
  const views = new Set();
  for (let frame = 0; frame < count; frame++) {
    const deltaX = frame < count / 2 ? -300 : 300;
    pane.dispatchEvent(new WheelEvent('wheel', { deltaX, bubbles: true, view: window }));
    await new Promise(requestAnimationFrame);
    views.add(pane.querySelector<HTMLElement>('.react-flow__viewport')?.style.transform);
  }
  if (views.size < count / 2) throw new Error('the canvas did not move');
}

async function scrollEachFrame(grid: Element, count: number) {
  const views = new Set();
  for (let frame = 0; frame < count; frame++) {
    grid.scrollBy(frame < count / 2 ? 300 : -300, 0);
    await new Promise(requestAnimationFrame);
    views.add(grid.querySelector('[role=columnheader]')?.ariaLabel);
  }
  if (views.size < count / 4) throw new Error('the table did not move');
}

async function browseEachFrame(tree: Element, count: number) {
  const views = new Set();
  for (let frame = 0; frame < count; frame++) {
    tree.scrollBy(0, frame < count / 2 ? 300 : -300);
    await new Promise(requestAnimationFrame);
    views.add(tree.querySelector('[role=treeitem]')?.ariaLabel);
  }
  if (views.size < count / 4) throw new Error('the tree did not move');
}

for await (const name of readline.createInterface(process.stdin)) {
  await gestures[name]?.();
  console.log(name === 'first cell' ? await page.getByRole('gridcell').first().textContent() : '');
}
await browser.close();
