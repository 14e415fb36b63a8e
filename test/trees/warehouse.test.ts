import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TREES_DIRECTORY } from '../nav2/fixture.ts';
import { runCli, useFakeTime } from '../support/commands.ts';
import { TestNetwork } from '../support/test-network.ts';

const WAREHOUSE_DIRECTORY = join(TREES_DIRECTORY, 'warehouse');
const readWarehouseFile = (path: string): string => readFileSync(join(WAREHOUSE_DIRECTORY, path), 'utf8');

describe('with its interface directory', () => {
  useFakeTime();

  test('the scenarios pass with full coverage', async () => {
    expect(
      await runCli('test', WAREHOUSE_DIRECTORY, '--interfaces', WAREHOUSE_DIRECTORY, '--require-coverage'),
    ).toEqual({ status: 0, output: expect.stringMatching(/^\d+ passed, 0 failed\nCoverage: .*\(100%\)\.$/) });
  });
});

test('without its type, the library starts with no warning, and only a goal for the mission is aborted', () => {
  const testNetwork = new TestNetwork();
  const executor = testNetwork.startExecutor({ paths: [TREES_DIRECTORY] });
  expect(testNetwork.logs).toEqual(['info: Ready for goals on /bt_executor/execute_tree.']);
  const { endStatus, result } = executor.run({ target_tree: 'Warehouse', payload: readWarehouseFile('orders.yaml') });
  expect(endStatus).toBe('aborted');
  expect(result.return_message).toMatch(/warehouse\.xml:\d+:\d+ .*warehouse_interfaces\/action\/Lift was not found/);
});
