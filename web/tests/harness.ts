import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';

export { expect };

export const repository = path.resolve(import.meta.dirname, '../..');
export const program = process.env.MILLRACE_PROGRAM ?? path.join(repository, 'build/bin/millrace');

export interface ServeOptions {
  /** A folder to start from, as a path from the repository's root. */
  copyOf?: string;
  /** By path in the factory. An object is written as JSON. */
  files?: Record<string, string | Buffer | object>;
  /** More arguments for `serve`. */
  flags?: string[];
}

/** `millrace serve` on a folder of its own, and the page that shows it. */
export class App {
  address = '';

  constructor(
    readonly page: Page,
    readonly folder: string,
  ) {}

  path(file: string): string {
    return path.join(this.folder, file);
  }

  read(file: string): string {
    return fs.readFileSync(this.path(file), 'utf8');
  }

  write(file: string, content: string | Buffer | object): void {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    fs.writeFileSync(this.path(file), isRaw ? content : JSON.stringify(content, null, 4));
  }

  /** Goes to a view, such as `'dataflow', 'orders'` or `'monitor'`. */
  async open(...route: string[]): Promise<void> {
    await this.page.goto(`${new URL(this.address).origin}/#/${route.map(encodeURIComponent).join('/')}`);
  }

  /** Makes a resource through the tree's menu. `kind` is as that menu spells it: `Data flow`. */
  async create(kind: string, name: string): Promise<void> {
    await this.page.getByRole('button', { name: 'New', exact: true }).click();
    await this.page.getByRole('menuitem', { name: kind, exact: true }).click();
    await this.page.getByRole('dialog').getByLabel('Name', { exact: true }).fill(name);
    await this.page.getByRole('dialog').getByRole('button', { name: 'Create' }).click();
    await expect(this.page.getByRole('heading', { level: 1, name })).toBeVisible();
  }

  /** Saves the document that is shown. */
  async save(): Promise<void> {
    const saved = this.page.waitForResponse('**/designer/documents/save');
    await this.page.getByRole('button', { name: 'Save', exact: true }).click();
    expect((await saved).status()).toBe(200);
    await expect(this.page.getByRole('main').getByText('Unsaved', { exact: true })).toBeHidden();
  }

  /** Fails on what axe finds serious, in the light theme and the dark. */
  async expectAccessible(): Promise<void> {
    for (const colorScheme of ['dark', 'light'] as const) {
      await this.page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
      const { violations } = await new AxeBuilder({ page: this.page }).setLegacyMode().analyze();
      const serious = violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
      expect(serious, colorScheme).toEqual([]);
    }
  }
}

async function firstLine(output: NodeJS.ReadableStream): Promise<string | undefined> {
  for await (const line of readline.createInterface(output)) return line;
}

export const test = base.extend<{ serve: (options?: ServeOptions) => Promise<App> }>({
  /** Starts a server and opens the address that it prints. An uncaught error, or a refused load, fails the test. */
  serve: async ({ page }, provide) => {
    const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'millrace-page-'));
    const servers: ChildProcess[] = [];
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
    page.on('console', (message) => {
      if (/Content Security Policy|^view failed/.test(message.text())) faults.push(message.text());
    });

    await provide(async ({ copyOf, files = {}, flags = [] } = {}) => {
      const app = new App(page, path.join(scratch, String(servers.length), 'factory'));
      fs.mkdirSync(app.folder, { recursive: true });
      if (copyOf) fs.cpSync(path.resolve(repository, copyOf), app.folder, { recursive: true });
      for (const [file, content] of Object.entries(files)) app.write(file, content);
      const server = spawn(program, ['serve', app.folder, '--port', '0', ...flags]);
      servers.push(server);
      let messages = '';
      server.stderr.on('data', (text) => (messages += String(text)));
      const address = await firstLine(server.stdout);
      if (!address) throw new Error(`serve did not start: ${messages}`);
      app.address = address;
      await page.goto(address);
      await expect(page.getByRole('navigation').first()).toBeVisible();
      return app;
    });

    for (const server of servers) {
      if (server.kill('SIGINT')) await once(server, 'exit');
    }
    fs.rmSync(scratch, { recursive: true, force: true });
    expect(faults).toEqual([]);
  },
});
