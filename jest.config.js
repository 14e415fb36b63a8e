/** The options that every suite needs to load TypeScript as ES modules. */
export const typescriptOptions = {
  transform: { '\\.ts$': '<rootDir>/test/support/strip-types.js' },
  extensionsToTreatAsEsm: ['.ts'],
};

export default {
  ...typescriptOptions,
  roots: ['<rootDir>/src', '<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  maxWorkers: '100%',
  // A process retains the ES modules of every test file that it has run.
  workerIdleMemoryLimit: '1GB',
  testTimeout: 30_000,
  testPathIgnorePatterns: ['<rootDir>/test/real-ros/', '<rootDir>/test/install/'],
  collectCoverageFrom: ['src/**/*.ts', '!src/transports/rclnodejs/**', '!src/viewer/browser/**'],
};
