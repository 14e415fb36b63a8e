import { declareActionTests } from './actions.ts';
import { declareCancelGoalTests } from './cancel-goal.ts';
import { TransportFixture, type Implementation } from './fixture.ts';
import { declareNodeTests } from './nodes.ts';
import { declareParameterTests } from './parameters.ts';
import { declareServiceTests } from './services.ts';
import { declareTopicTests } from './topics.ts';

/** Declares the tests that every `Transport` must pass. `createImplementation` is called once for each test. */
export function describeTransport(createImplementation: () => Implementation): void {
  describe.each([
    ['nodes', declareNodeTests],
    ['parameters', declareParameterTests],
    ['topics', declareTopicTests],
    ['services', declareServiceTests],
    ['actions', declareActionTests],
    ['the CancelGoal service', declareCancelGoalTests],
  ])('%s', (_groupName, declareTests) => {
    declareTests((title, runTest) =>
      test(title, async () => {
        const fixture = new TransportFixture(createImplementation());
        try {
          await runTest(fixture);
        } finally {
          await fixture.close();
        }
      }),
    );
  });
}
