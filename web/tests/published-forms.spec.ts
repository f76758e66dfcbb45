import fs from 'node:fs';
import path from 'node:path';
import { expect, repository, test } from './harness';

const factories = path.resolve(repository, '../shared/factories');
const kinds = ['pipeline', 'dataset', 'linkedService', 'trigger'];

/** By default a definition is opened only if it has a type that none before it had. */
const opensAll = process.env.MILLRACE_EVERY_DEFINITION === '1';

interface Definition {
  name?: string;
  properties?: { type?: string; activities?: { type?: string }[] };
}

function definitionsIn(factory: string) {
  return kinds.flatMap((kind) => {
    const folder = path.join(factories, factory, kind);
    const files = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
    return files
      .filter((file) => file.endsWith('.json'))
      .flatMap((file) => {
        const text = fs.readFileSync(path.join(folder, file), 'utf8').replace(/^\uFEFF/, '');
        let parsed: Definition;
        try {
          parsed = JSON.parse(text) as Definition;
        } catch {
          return [];
        }
        const { name = path.basename(file, '.json'), properties } = parsed;
        const types = (properties?.activities ?? [properties]).map((each) => `${kind} ${each?.type}`);
        return properties ? [{ kind, name, file: `${kind}/${file}`, text, types }] : [];
      });
  });
}

const all = fs.existsSync(factories)
  ? fs.readdirSync(factories).map((name) => ({ name, definitions: definitionsIn(name) }))
  : [];
const seen = new Set<string>();
const isNew = ({ types }: { types: string[] }) => types.filter((type) => !seen.has(type) && seen.add(type)).length > 0;
const sample = all.flatMap(({ definitions }) => definitions).filter(isNew);

/** Two files of one name are an error, which `check` reports. */
const ofOwnName = (definitions: typeof sample) =>
  [...Map.groupBy(definitions, ({ kind, name }) => `${kind}/${name.toLowerCase()}`).values()]
    .filter((same) => same.length === 1)
    .flat();

const batchSize = 50;
const batches = all.flatMap(({ name, definitions }) =>
  Array.from({ length: Math.ceil(definitions.length / batchSize) }, (_, batch) => ({
    title: `${name}, part ${batch + 1}`,
    copyOf: path.join(factories, name),
    definitions: ofOwnName(definitions).slice(batch * batchSize, (batch + 1) * batchSize),
  })),
);

for (const { title, copyOf, definitions } of opensAll
  ? batches
  : [{ title: 'one of each type', copyOf: undefined, definitions: ofOwnName(sample) }]) {
  test(`published definitions open with their forms: ${title}`, async ({ page, serve }) => {
    test.skip(all.length === 0, '../shared/factories is not there');
    test.slow();
    const app = await serve(
      copyOf ? { copyOf } : { files: Object.fromEntries(definitions.map(({ file, text }) => [file, text])) },
    );
    const main = page.getByRole('main');
    const visited = new Set<string>();

    for (const { kind, name, types } of definitions) {
      await app.open(kind, name);
      await expect(main.getByRole('heading', { level: 1, name })).toBeVisible();
      await expect(main.getByRole('tab', { name: 'Settings' }), name).toBeVisible();
      if (kind !== 'pipeline') continue;
      await expect(main.locator('.react-flow__node')).toHaveCount(types.length);
      for (const [index, type] of types.entries()) {
        if (visited.has(type)) continue;
        visited.add(type);
        await main.locator(`.react-flow__node[data-id="${index}"]`).dispatchEvent('click');
        await expect(main.getByRole('tab', { name: 'General' }), `${name}: ${type}`).toBeVisible();
      }
    }
    await expect(page.getByText('Unsaved', { exact: true })).toHaveCount(0);
  });
}
