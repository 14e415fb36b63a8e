import { spawnSync } from 'node:child_process';
import { globSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { createJsonSchemas } from '../../src/analysis/json-schemas.ts';
import { getCodeBlocks, readProjectFile, ROOT_DIRECTORY } from '../docs/pages.ts';
import { createProject } from '../mocks/fixture.ts';
import { createFormat4Xml, createTreeXml } from '../support/trees.ts';

const readSchema = (fileName) => JSON.parse(readProjectFile(`schemas/${fileName}`));
const getExample = (page, fileName) => getCodeBlocks(page).find(({ file }) => file === fileName).text;

test('schemas/ equals the output of scripts/write-schemas.ts', () => {
  const fileNames = readdirSync(join(ROOT_DIRECTORY, 'schemas'));
  expect(Object.fromEntries(fileNames.map((name) => [name, readSchema(name)]))).toEqual(createJsonSchemas());
});

test.each([
  ['leaves', readProjectFile('trees/leaves.yaml'), 'A: {optional: {a: 1}, node: B}'],
  ['mocks', getExample('docs/mocks.md', 'mocks.yaml'), 'a: {steps: [{outcome: fail}]}'],
  ['scenarios', getExample('docs/testing.md', 'door.test.yaml'), '{leaves: {A: DONE}}'],
  ['scenarios', getExample('docs/testing.md', 'deliver.test.yaml'), '{mocks: {a: {step: []}}}'],
])('the %s schema accepts an example and rejects an invalid file', (name, validText, invalidText) => {
  const schema = z.fromJSONSchema(readSchema(`${name}.schema.json`));
  const results = [validText, invalidText].map((text) => schema.safeParse(parse(text, { merge: true })).success);
  expect(results).toEqual([true, false]);
});

const describeWithXmllint = spawnSync('xmllint', ['--version']).error ? describe.skip : describe;

describeWithXmllint('models --xsd', () => {
  const { runCli, getPath } = createProject({});
  const runXmllint = (paths, input) =>
    spawnSync('xmllint', ['--noout', '--schema', getPath('trees.xsd'), ...paths], { input, encoding: 'utf8' });

  beforeAll(async () => {
    const leavesArgs = globSync(join(ROOT_DIRECTORY, 'trees/**/leaves.yaml')).flatMap((path) => ['--leaves', path]);
    writeFileSync(getPath('trees.xsd'), (await runCli('models', '--xsd', ...leavesArgs)).output);
  });

  test('the shipped trees are valid', () => {
    const paths = globSync(join(ROOT_DIRECTORY, 'trees/**/*.xml')).filter((path) => !path.endsWith('package.xml'));
    expect(runXmllint(paths)).toMatchObject({ status: 0 });
  });

  test.each([
    ['<Sequnce><AlwaysSuccess/></Sequnce>', "'Sequnce': This element is not expected"],
    ['<Sleep msec="1" mesc="1"/>', "'mesc' is not allowed"],
    ['<Sleep/>', "'msec' is required"],
    ['<Inverter><AlwaysSuccess/><AlwaysFailure/></Inverter>', "'AlwaysFailure': This element is not expected"],
    ['<Sequence/>', 'Missing child element'],
  ])('%s is invalid', (xml, expected) => {
    expect(runXmllint(['-'], createFormat4Xml(createTreeXml('Main', xml))).stderr).toContain(expected);
  });
});
